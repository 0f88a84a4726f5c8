import type { CallWithSources } from '../../../protocol/admin/calls.ts';
import { toObject, toText } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';

const MAX_LABEL_LENGTH = 60;

/**
 * Reduces a schema that a browser sent to its field labels, each followed by the property's real name, so that
 * "Quantity" can't stand for `amount`. References and `allOf` are dropped: resolving them has no linear bound.
 */
export function extractLabels(schema: unknown): JsonObject {
  const { properties, items } = toObject(schema);
  const labelledProperties = Object.entries(toObject(properties)).map(([name, property]) => {
    const title = toText(toObject(property).title).slice(0, MAX_LABEL_LENGTH);
    return [name, { ...extractLabels(property), title: title && title !== name ? `${title} (${name})` : '' }];
  });
  return {
    properties: Object.fromEntries(labelledProperties),
    items: items ? extractLabels(items) : undefined,
  };
}

/** The schema by which the arguments of `call` are displayed. */
export const getDisplaySchema = ({ fromBrowser, inputSchema }: CallWithSources): JsonObject =>
  fromBrowser.includes('inputSchema') ? extractLabels(inputSchema) : (inputSchema ?? {});
