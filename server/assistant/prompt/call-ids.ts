// The ids of tool calls in the history. A model gets its own ids back, since its signatures can refer to them.
import { hash } from 'node:crypto';
import type { Entry, Part } from '../../conversations/entries.ts';
import { generateId } from '../../platform/digest.ts';

/** What a provider accepts as an id of its own. Some compatible servers produce ids that their next request rejects. */
const USUAL_ID = /^[\w-]{1,40}$/;
const MAX_SIGNED_ID_LENGTH = 256;
/** Mistral accepts only 9 letters and digits, and every other provider accepts those too. */
const PORTABLE_ID_LENGTH = 9;

/** Returns an id that every provider accepts, and that depends only on `seed`. */
export function derivePortableId(seed: string): string {
  return hash('sha256', seed, 'base64url').replace(/[-_]/g, '0').slice(0, PORTABLE_ID_LENGTH);
}

/** Replaces each tool call id that is malformed or was used before. Small models produce both. */
export function normalizeToolCallIds(parts: Part[], earlierEntries: Entry[]): Part[] {
  const usedIds = new Set(
    earlierEntries
      .flatMap((entry) => (entry.type === 'assistant' ? entry.parts : []))
      .flatMap((part) => (part.type === 'tool' ? part.id : [])),
  );
  const mayBeSigned = parts.some((part) => part.providerMetadata);
  const isWellFormed = (id: string): boolean =>
    USUAL_ID.test(id) || (mayBeSigned && id !== '' && id.length <= MAX_SIGNED_ID_LENGTH);
  return parts.map((part): Part => {
    if (part.type !== 'tool') return part;
    const id = isWellFormed(part.id) && !usedIds.has(part.id) ? part.id : derivePortableId(generateId());
    usedIds.add(id);
    return { ...part, id };
  });
}
