import { getBinding, isThinking, listBlocks, toBlocks } from './anthropic-prompt.ts';
import type { Rule } from './provider.ts';
import { createDigest } from './signer.ts';
import { listUnknownFields, walkSchema } from './wire.ts';

const BLOCK_FIELDS: Record<string, string> = {
  text: 'type text citations cache_control',
  thinking: 'type thinking signature',
  tool_use: 'type id name input caller cache_control',
  tool_result: 'type tool_use_id content is_error cache_control',
};
const BINDING_BETA = 'thinking-binding-controls-2026-08-01';

const listCallIds = (message: any): string[] =>
  toBlocks(message?.content).flatMap((block) => (block.type === 'tool_use' ? block.id : []));

const MESSAGE_RULES: Rule[] = [
  {
    name: 'empty-message',
    source: { report: 'https://github.com/anthropics/claude-code/issues/6774' },
    *findViolations({ body }) {
      for (const [index, { content }] of body.messages.entries())
        if (!content.length)
          yield `messages.${index}: all messages must have non-empty content except for the optional final assistant message`;
    },
  },
  {
    name: 'blank-text',
    source: { report: 'https://github.com/home-assistant/core/issues/175637' },
    *findViolations({ body }) {
      for (const { block } of listBlocks(body))
        if (block.type === 'text' && !block.text.trim())
          yield `messages: text content blocks must ${block.text ? 'contain non-whitespace text' : 'be non-empty'}`;
    },
  },
  {
    name: 'last-role',
    source: { report: 'https://github.com/jobrunr/JavaClaw/issues/36' },
    *findViolations({ body }) {
      if (body.messages.at(-1)?.role === 'assistant')
        yield 'This model does not support assistant message prefill. The conversation must end with a user message.';
    },
  },
  {
    name: 'unknown-field',
    source: { report: 'https://github.com/router-for-me/CLIProxyAPI/issues/512' },
    *findViolations({ body }) {
      for (const { block, path } of listBlocks(body))
        if (block.type in BLOCK_FIELDS)
          for (const field of listUnknownFields(block, BLOCK_FIELDS[block.type]!))
            yield `${path}.${block.type}.${field}: Extra inputs are not permitted`;
    },
  },
  {
    name: 'cache-breakpoint-count',
    source: { report: 'https://github.com/tghamm/Anthropic.SDK/issues/50' },
    *findViolations({ body }) {
      const blocks = [body.tools ?? [], toBlocks(body.system), listBlocks(body).map(({ block }) => block)];
      const count = blocks.flat().filter((block) => block.cache_control).length;
      if (count > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${count}.`;
    },
  },
];

const CALL_RULES: Rule[] = [
  {
    name: 'call-id-format',
    source: { report: 'https://github.com/maximhq/bifrost/issues/5097' },
    *findViolations({ body }) {
      for (const { block, path } of listBlocks(body))
        if (block.type === 'tool_use' && !/^[\w-]+$/.test(block.id))
          yield `${path}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`;
    },
  },
  {
    name: 'duplicate-call-id',
    source: { report: 'https://github.com/anthropics/claude-code/issues/21317' },
    *findViolations({ body }) {
      const calls = listBlocks(body).filter(({ block }) => block.type === 'tool_use');
      for (const [, duplicate] of Map.groupBy(calls, ({ block }) => block.id).values())
        if (duplicate) yield `${duplicate.path}: \`tool_use\` ids must be unique`;
    },
  },
  {
    name: 'call-without-result',
    source: { report: 'https://github.com/anthropics/claude-code/issues/8210' },
    *findViolations({ body: { messages } }) {
      for (const [index, message] of messages.entries()) {
        const callIds = listCallIds(message);
        // "Immediately after" puts the results before any other block of the next message.
        const results = toBlocks(messages[index + 1]?.content).slice(0, callIds.length);
        const missingIds = callIds.filter((id) => !results.some((block) => block.tool_use_id === id));
        if (missingIds.length)
          yield `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${missingIds.join(', ')}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`;
      }
    },
  },
  {
    name: 'result-without-call',
    source: { report: 'https://github.com/anthropics/claude-code/issues/18947' },
    *findViolations({ body: { messages } }) {
      for (const [index, { content }] of messages.entries())
        for (const [blockIndex, { type, tool_use_id: id }] of toBlocks(content).entries())
          if (type === 'tool_result' && !listCallIds(messages[index - 1]).includes(id))
            yield `messages.${index}.content.${blockIndex}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`;
    },
  },
];

const THINKING_RULES: Rule[] = [
  {
    name: 'thinking-signature',
    source: { report: 'https://github.com/anthropics/anthropic-sdk-python/issues/1598' },
    *findViolations({ body, signer }) {
      for (const { block, path } of listBlocks(body).filter(isThinking))
        if (signer.verify(block.signature)?.thinking !== createDigest(block.thinking))
          yield `${path}: Invalid \`signature\` in \`thinking\` block`;
    },
  },
  {
    name: 'thinking-prefix',
    source: { docs: 'https://platform.claude.com/docs/build-with-claude/preserved-thinking/prefix-checks' },
    *findViolations({ body, headers, signer }) {
      const dropsBlocks = body.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block';
      if (dropsBlocks && headers['anthropic-beta']?.includes(BINDING_BETA)) return;
      const blocks = listBlocks(body);
      for (const [index, located] of blocks.entries()) {
        if (!isThinking(located)) continue;
        const signed = signer.verify(located.block.signature);
        const { prefix, previous } = getBinding(body, blocks.slice(0, index));
        if (signed.prefix !== prefix || (previous && signed.previous !== previous))
          yield `${located.path}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`;
      }
    },
  },
];

const TOOL_RULES: Rule[] = [
  {
    name: 'tool-name',
    source: { report: 'https://github.com/modelcontextprotocol/modelcontextprotocol/issues/1345' },
    *findViolations({ body: { tools = [] } }) {
      for (const [index, { name }] of tools.entries())
        if (!/^[\w-]{1,128}$/.test(name))
          yield `tools.${index}.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'`;
    },
  },
  {
    name: 'duplicate-tool-name',
    source: { report: 'https://github.com/tailcallhq/forgecode/issues/892' },
    *findViolations({ body: { tools = [] } }) {
      if (new Set(tools.map((tool: any) => tool.name)).size < tools.length)
        yield 'tools: Tool names must be unique.';
    },
  },
  {
    name: 'top-level-union',
    source: { report: 'https://github.com/anthropics/claude-code/issues/40075' },
    *findViolations({ body: { tools = [] } }) {
      for (const [index, { input_schema: schema }] of tools.entries())
        if (schema.oneOf || schema.allOf || schema.anyOf)
          yield `tools.${index}.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`;
    },
  },
  {
    name: 'property-name',
    source: { report: 'https://github.com/diegosouzapw/OmniRoute/issues/13552' },
    *findViolations({ body: { tools = [] } }) {
      for (const [index, tool] of tools.entries())
        for (const [{ properties = {} }] of walkSchema(tool.input_schema))
          if (Object.keys(properties).some((name) => !/^[\w.-]{1,64}$/.test(name)))
            yield `tools.${index}.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`;
    },
  },
];

export const ANTHROPIC_RULES: Rule[] = [...TOOL_RULES, ...MESSAGE_RULES, ...CALL_RULES, ...THINKING_RULES];
