import { isObject, getOwnProperty, type JsonObject } from '../../protocol/json.ts';

/** A two-level merge: an object whose key satisfies `isGroup` merges field by field, and any other value is replaced. */
export const mergePatch = (
  base: JsonObject,
  patch: JsonObject,
  isGroup: (key: string) => boolean,
): JsonObject => ({
  ...base,
  ...Object.fromEntries(
    Object.entries(patch).map(([key, value]) => {
      const baseValue = getOwnProperty(base, key);
      return [
        key,
        isGroup(key) && isObject(baseValue) && isObject(value) ? { ...baseValue, ...value } : value,
      ];
    }),
  ),
});
