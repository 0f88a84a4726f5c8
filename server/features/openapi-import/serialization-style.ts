import { type JsonObject, getOwnProperty } from '../../../protocol/json.ts';
import type { SerializationStyle } from '../../../protocol/tools/http.ts';
import { isTrue, toLowerCaseText } from './document.ts';
import { type Schema, getSchemaTypes } from './schema-operations.ts';

const TOOL_STYLES: Record<string, SerializationStyle> = {
  spacedelimited: 'space',
  pipedelimited: 'pipe',
  tabdelimited: 'tab',
  deepobject: 'brackets',
};

/** The serialization style of an array or object in a query or form. Undefined where a tool's default applies. */
export function getSerializationStyle(
  { style, explode }: JsonObject,
  schema: Schema,
): SerializationStyle | undefined {
  const types = [schema, ...(schema.anyOf ?? [])].flatMap(getSchemaTypes);
  if (!types.includes('array') && !types.includes('object')) return undefined;
  const toolStyle = getOwnProperty(TOOL_STYLES, toLowerCaseText(style));
  if (toolStyle === 'brackets') return toolStyle;
  if (explode == null ? toolStyle : !isTrue(explode)) return toolStyle ?? 'comma';
  return types.includes('object') ? 'flat' : undefined;
}
