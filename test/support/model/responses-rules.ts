import { describeLongString, OPENAI_TOOL_RULES } from './openai-tool-rules.ts';
import type { Rule } from './provider.ts';
import { listUnknownFields } from './wire.ts';

const ITEM_FIELDS: Record<string, string> = {
  message: 'type id role content status phase',
  reasoning: 'type id summary content encrypted_content',
  function_call: 'type id call_id name arguments status namespace caller',
  function_call_output: 'type id call_id output status',
};

const listCallIds = (input: any[], type: string): string[] =>
  input.flatMap((item) => (item.type === type ? item.call_id : []));

export const RESPONSES_RULES: Rule[] = [
  ...OPENAI_TOOL_RULES,
  {
    name: 'unknown-field',
    source: { report: 'https://github.com/BerriAI/litellm/issues/13420' },
    *findViolations({ body }) {
      for (const [index, item] of body.input.entries()) {
        const knownFields = ITEM_FIELDS[item.type ?? 'message'];
        for (const field of knownFields ? listUnknownFields(item, knownFields) : []) {
          const param = `input[${index}].${field}`;
          yield { message: `Unknown parameter: '${param}'.`, param, code: 'unknown_parameter' };
        }
      }
    },
  },
  {
    name: 'call-id-length',
    source: { report: 'https://github.com/decolua/9router/issues/393' },
    *findViolations({ body }) {
      for (const [index, { call_id: id }] of body.input.entries())
        if (id?.length > 64) yield describeLongString(`input[${index}].call_id`, id, 64);
    },
  },
  {
    name: 'call-without-result',
    source: { report: 'https://github.com/lace-ai/gai/pull/49' },
    *findViolations({ body: { input } }) {
      const resultIds = listCallIds(input, 'function_call_output');
      for (const id of listCallIds(input, 'function_call'))
        if (!resultIds.includes(id))
          yield { message: `No tool output found for function call ${id}.`, param: 'input' };
    },
  },
  {
    name: 'result-without-call',
    source: { report: 'https://github.com/continuedev/continue/issues/10092' },
    *findViolations({ body: { input } }) {
      const callIds = listCallIds(input, 'function_call');
      for (const id of listCallIds(input, 'function_call_output'))
        if (!callIds.includes(id))
          yield {
            message: `No tool call found for function call output with call_id ${id}.`,
            param: 'input',
          };
    },
  },
  {
    name: 'item-not-stored',
    source: { report: 'https://github.com/vercel/ai/issues/7543' },
    *findViolations({ body }) {
      for (const { type, id, encrypted_content } of body.store === false ? body.input : [])
        if (type === 'item_reference' || (type === 'reasoning' && !encrypted_content))
          yield {
            status: 404,
            message: `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false. Try again with \`store\` set to true, or remove this item from your input.`,
            param: 'input',
          };
    },
  },
  {
    name: 'encrypted-reasoning',
    source: { report: 'https://github.com/openai/codex/issues/8145' },
    *findViolations({ body, signer }) {
      for (const { encrypted_content: content } of body.input)
        if (content && !signer.verify(content))
          yield {
            message: `The encrypted content ${content.slice(0, 4)}...${content.slice(-4)} could not be verified.`,
            code: 'invalid_encrypted_content',
          };
    },
  },
  {
    name: 'reasoning-without-output',
    source: { report: 'https://github.com/continuedev/continue/issues/8933' },
    *findViolations({ body: { input } }) {
      for (const [index, { type, id }] of input.entries()) {
        const next = input[index + 1];
        const hasOutput = next?.role === 'assistant' || ['function_call', 'reasoning'].includes(next?.type);
        if (type === 'reasoning' && !hasOutput)
          yield {
            message: `Item '${id}' of type 'reasoning' was provided without its required following item.`,
            param: 'input',
          };
      }
    },
  },
];
