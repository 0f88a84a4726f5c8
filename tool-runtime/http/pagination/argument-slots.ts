import { flattenSchema, getPropertySchema } from '../../../protocol/display/schema.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import type { ArgumentSlot } from '../../relay/tool-request.ts';
import { getDeclaredArguments } from '../template/arguments.ts';
import type { ArgumentLocation } from '../template/locations.ts';
import { getSlotRole } from './page-arguments.ts';

/** Lists the arguments that a reply's headers could set: those in the query, and those named for paging. */
export function listArgumentSlots(
  inputSchema: JsonObject,
  locations: ReadonlyMap<string, ArgumentLocation>,
  args: JsonObject,
): ArgumentSlot[] {
  const rootSchema = flattenSchema(inputSchema, inputSchema);
  return [...getDeclaredArguments(inputSchema).names].flatMap((name) => {
    const slot: ArgumentSlot = { name, ...locations.get(name) };
    const isForPaging = !!getSlotRole(slot);
    if (!isForPaging && !slot.queryField) return [];
    const schema = flattenSchema(getPropertySchema(rootSchema, name), inputSchema);
    if ([schema.type].flat().some((type) => type === 'integer' || type === 'number')) slot.isNumber = true;
    if (!isForPaging) return slot;
    const value = getOwnProperty(args, name) ?? schema.default;
    if (value != null) slot.value = String(value);
    if ((schema.default ?? schema.minimum) === 0 || value === 0) slot.isZeroBased = true;
    return slot;
  });
}
