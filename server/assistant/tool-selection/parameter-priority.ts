// Estimates from conventional names how likely a call is to need an optional parameter.
import { isObject, type JsonObject } from '../../../protocol/json.ts';

/** Parameters that identify or search a record, or select a page of results. */
const KEY_NAME =
  /^(q|query|search|search_?(term|text|query)|keywords?|term|id|name|title|state|status|page|per_?page|page_?(size|token|number)|limit|offset|cursor)$/i;
const CONTENT_NAME = /^(body|text|content|message|description|comment|note|value|amount|quantity)$/i;
const REFERENCE_NAME = /(_id|[a-z]Id)$/;
/** Matches the base name of an operator variant: `name__ic`, `date.gte` or `price[lt]`. */
const VARIANT_BASE = /^(.+?)(?:__|\.|\[)/;

const PRIORITY = { key: 0, content: 1, reference: 2, other: 3, variant: 4 };

export interface OptionalParameter {
  name: string;
  /** Such a parameter is sent even beyond the allowance for optional ones. */
  isKey: boolean;
}

/** Swagger 2 has no `deprecated` for a property, so its documents say it in the description. */
function isDiscouraged({ deprecated, readOnly, description }: JsonObject): boolean {
  return (
    deprecated === true ||
    readOnly === true ||
    (typeof description === 'string' && /^\W{0,3}deprecated/i.test(description))
  );
}

function getPriority(name: string, properties: JsonObject, isWrite: boolean): number {
  const schema = properties[name];
  const baseName = VARIANT_BASE.exec(name)?.[1];
  if (baseName !== undefined && Object.hasOwn(properties, baseName)) return PRIORITY.variant;
  if (isObject(schema) && isDiscouraged(schema)) return PRIORITY.variant;
  if (KEY_NAME.test(name)) return PRIORITY.key;
  // The authors of an API declare a record's main fields first, so a write's other parameters keep their order.
  if (isWrite) return CONTENT_NAME.test(name) ? PRIORITY.content : PRIORITY.other;
  return REFERENCE_NAME.test(name) ? PRIORITY.reference : PRIORITY.other;
}

/** Lists the properties that are not in `requiredNames`, most useful first. */
export function rankOptionalParameters(
  properties: JsonObject,
  requiredNames: ReadonlySet<unknown>,
  isWrite: boolean,
): OptionalParameter[] {
  return Object.keys(properties)
    .filter((name) => !requiredNames.has(name))
    .map((name) => ({ name, priority: getPriority(name, properties, isWrite) }))
    .sort(
      (a, b) =>
        a.priority - b.priority ||
        // A short name is more likely a direct relation: `site_id` before `parent_site_group_id`.
        (a.priority === PRIORITY.reference ? a.name.length - b.name.length : 0),
    )
    .map(({ name, priority }) => ({ name, isKey: priority === PRIORITY.key }));
}
