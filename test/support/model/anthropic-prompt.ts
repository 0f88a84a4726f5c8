import type { Prompt, PromptMessage } from './provider.ts';
import { createDigest } from './signer.ts';
import { readText } from './wire.ts';

export interface LocatedBlock {
  role: 'user' | 'assistant' | 'system';
  block: any;
  /** The block's path in the API's error messages. */
  path: string;
}

export const toBlocks = (content: any): any[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

export const listBlocks = (body: any): LocatedBlock[] =>
  body.messages.flatMap(({ role, content }: any, messageIndex: number) =>
    toBlocks(content).map((block, index) => ({
      role,
      block,
      path: `messages.${messageIndex}.content.${index}`,
    })),
  );

export const isThinking = ({ block }: LocatedBlock): boolean => block.type === 'thinking';

/** The API merges consecutive messages of one role, and ignores `cache_control` when it compares prefixes. */
const listInput = (body: any, blocks: LocatedBlock[]): unknown[] =>
  [
    ...(body.tools ?? []),
    ...toBlocks(body.system),
    ...blocks.map(({ role, block }) => ({ role, ...block })),
  ].map(({ cache_control: _breakpoint, ...fields }) => fields);

/**
 * Returns what a thinking block after `earlierBlocks` is bound to. Earlier thinking is not part of `prefix`, because
 * the oldest blocks may be removed. `previous` reveals a block that was removed from between others.
 */
export const getBinding = (
  body: any,
  earlierBlocks: LocatedBlock[],
): { prefix: string; previous?: string } => {
  const previous = earlierBlocks.findLast(isThinking);
  const otherBlocks = earlierBlocks.filter((located) => !isThinking(located));
  return {
    prefix: createDigest(listInput(body, otherBlocks)),
    previous: previous && createDigest(previous.block.signature),
  };
};

export function readAnthropicPrompt(body: any): Prompt {
  const blocks = listBlocks(body);
  return {
    tools: (body.tools ?? []).map((tool: any) => ({ name: tool.name, schema: tool.input_schema })),
    messages: blocks.flatMap(({ role, block }): PromptMessage[] => {
      if (block.type === 'tool_result') return [{ role: 'tool', text: readText(block.content) }];
      return block.type === 'text' && role !== 'system' ? [{ role, text: block.text }] : [];
    }),
    reasoningCount: blocks.filter(isThinking).length,
    blocks: listInput(body, blocks),
  };
}
