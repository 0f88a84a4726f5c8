import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { CallOutcome } from '../../protocol/calls.ts';
import { parseForDisplay } from '../../protocol/exact-json.ts';
import { isObject } from '../../protocol/json.ts';
import { getReplyState, selectJsonContent, withholdText, type OutputMapping } from '../replies/content.ts';
import { readJsonReply, type JsonReply } from '../replies/json-reply.ts';

/** An MCP result without its repeats. */
export interface McpReply {
  isError: boolean;
  /** What a mapping applies to: the structured result, or else text that is JSON. */
  jsonReply?: JsonReply;
  /** The content blocks that `jsonReply` does not contain. */
  texts: string[];
}

function formatContentBlock(block: ContentBlock) {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link')
    return `${block.title ?? block.name}: ${block.uri}${block.description ? ` (${block.description})` : ''}`;
  if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
  const { mimeType } = block.type === 'resource' ? block.resource : block;
  return `[A file (${mimeType ?? 'of no stated type'}), which can’t be shown.]`;
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
const toComparisonKey = (value: unknown) =>
  JSON.stringify(value, (_, child: unknown) =>
    isObject(child) ? Object.fromEntries(Object.entries(child).sort(([a], [b]) => (a < b ? -1 : 1))) : child,
  );

export function readMcpReply({ content, structuredContent, isError = false }: CallToolResult): McpReply {
  // Despite its type, the client leaves `content` undefined in a result that has keys of another result type.
  const texts = Array.isArray(content) ? content.map(formatContentBlock) : [];
  if (structuredContent === undefined) {
    const jsonReply = readJsonReply(texts.join('\n'));
    return { isError, jsonReply, texts: jsonReply ? [] : texts };
  }
  const blocks = texts.map((text) => ({ text, jsonReply: readJsonReply(text) }));
  const rootKey = toComparisonKey(structuredContent);
  // The client has rounded the large numbers in `structuredContent`. Its copy in a text block is exact.
  const copy = blocks.find(({ jsonReply }) => jsonReply && toComparisonKey(jsonReply.value) === rootKey);
  const otherBlocks = blocks.filter(({ text }) => text.trim() && text !== copy?.text);
  // SDKs wrap a string or a list as `{ result }`, and repeat it as text, with one block for each item.
  const fields = otherBlocks.length ? Object.values(Object(structuredContent)) : [];
  const partKeys = new Set([structuredContent, ...fields, ...fields.flat()].map(toComparisonKey));
  const isRepeat = ({ text, jsonReply }: (typeof blocks)[number]) =>
    partKeys.has(JSON.stringify(text)) ||
    (jsonReply && partKeys.has(toComparisonKey(parseForDisplay(jsonReply.json))));
  return {
    isError,
    jsonReply: copy?.jsonReply ?? { json: JSON.stringify(structuredContent), value: structuredContent },
    texts: otherBlocks.filter((block) => !isRepeat(block)).map(({ text }) => text),
  };
}

/** Applies the tool's mapping to `reply`. The caller masks the outcome. */
export function toCallOutcome(
  { isError, jsonReply, texts }: McpReply,
  { readOnly, ...mapping }: OutputMapping & { readOnly: boolean },
): CallOutcome {
  const notice = withholdText(mapping, isError);
  const text = texts.join('\n');
  const content = jsonReply
    ? selectJsonContent(jsonReply, { ...mapping, isError })
    : text
      ? (notice ?? { result: text })
      : {};
  const state = isError ? 'failed' : getReplyState(content, readOnly);
  const outcome: CallOutcome = { state, result: content.result, facts: content.facts };
  if (!jsonReply || !text || notice) return outcome;
  // An error's mapping may have withheld the structured result, and still let the text through.
  const structuredJson = readJsonReply(content.result ?? '')?.json;
  return {
    ...outcome,
    result: structuredJson
      ? `{"content":${JSON.stringify(texts)},"structuredContent":${structuredJson}}`
      : text,
  };
}
