// The tags that separate what the server tells the model from what a visitor, a page or a tool wrote.
import type { JsonObject } from '../../../protocol/json.ts';

export const PAGE_STATE_TAG = 'page_state';
export const UPDATE_TAG = 'automatic_update';

const TAG_START = new RegExp(`<(?=[\\s/]*(?:${PAGE_STATE_TAG}|${UPDATE_TAG}))`, 'gi');

/** Makes untrusted `text` unable to open or close a block. Also replaces lone surrogates, which providers reject. */
export function escapeText(text: string): string {
  return text.toWellFormed().replace(TAG_START, '&lt;');
}

export function formatUpdate(text: string): string {
  return `<${UPDATE_TAG}>\n${escapeText(text)}\n</${UPDATE_TAG}>`;
}

/** Uses a JSON escape, so that every value in `state` stays exact. */
export function formatPageState(state: JsonObject): string {
  return `<${PAGE_STATE_TAG}>\n${JSON.stringify(state).replace(TAG_START, '\\u003c')}\n</${PAGE_STATE_TAG}>`;
}
