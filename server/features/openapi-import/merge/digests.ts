// Digests of a tool as it was imported. They are the base of the next merge: what differs from them is the owner's edit.
import type { HttpTool } from '../../../../protocol/tools/http.ts';
import { computeDigest } from '../../../platform/digest.ts';
import type { RequestField, RequestFields } from './request-fields.ts';

const GROUP_KEYS = {
  title: ['title'],
  description: ['description'],
  request: ['parameters', 'inputSchema', 'request'],
  tags: ['tags'],
} as const;

export type FieldGroup = keyof typeof GROUP_KEYS;

/** The order is stored. */
const FIELD_GROUPS = Object.keys(GROUP_KEYS) as FieldGroup[];

export const computeGroupDigest = (tool: HttpTool, group: FieldGroup): string =>
  computeDigest(JSON.stringify(GROUP_KEYS[group].map((key) => tool[key]))).slice(0, 8);

/** The `digest` of a tool's record: one digest for each group. */
export const computeDocumentDigest = (tool: HttpTool): string =>
  FIELD_GROUPS.map((group) => computeGroupDigest(tool, group)).join('.');

/** Undefined for `tags`, if `documentDigest` is from before tags were imported. */
export const getGroupDigest = (documentDigest: string, group: FieldGroup): string | undefined =>
  documentDigest.split('.')[FIELD_GROUPS.indexOf(group)];

/** Short, because a large document has 50,000 fields. Only the fields of one tool are ever compared. */
const KEY_DIGEST_LENGTH = 4;
const VALUE_DIGEST_LENGTH = 5;

const computeKeyDigest = (key: string) => computeDigest(key).slice(0, KEY_DIGEST_LENGTH);

const computeFieldDigest = (key: string, { value }: RequestField) =>
  computeKeyDigest(key) + computeDigest(JSON.stringify([value])).slice(0, VALUE_DIGEST_LENGTH);

/** The `fieldDigests` of a tool's record. */
export const computeFieldDigests = (fields: RequestFields): string =>
  Array.from(fields, ([key, field]) => computeFieldDigest(key, field)).join('.');

/** Returns `fieldDigests` as if the last import had had `field` under `key`. */
export const replaceFieldDigest = (fieldDigests: string, key: string, field: RequestField): string =>
  [
    computeFieldDigest(key, field),
    ...fieldDigests.split('.').filter((digest) => !digest.startsWith(computeKeyDigest(key))),
  ].join('.');

/** Whether the last import had this `field` under `key`. If `field` is undefined, whether it had no such key. */
export type BaseMatcher = (key: string, field: RequestField | undefined) => boolean;

export function createBaseMatcher(fieldDigests: string): BaseMatcher {
  const digests = new Set(fieldDigests.split('.'));
  const keyDigests = new Set(digests.values().map((digest) => digest.slice(0, KEY_DIGEST_LENGTH)));
  return (key, field) =>
    field ? digests.has(computeFieldDigest(key, field)) : !keyDigests.has(computeKeyDigest(key));
}
