import { listCallIds, listResultIds } from './chat-rules.ts';
import type { Rule, Violation } from './provider.ts';
import { listUnknownFields } from './wire.ts';

const VALIDATOR = {
  code: 'https://github.com/mistralai/mistral-common/blob/06a90b1b44fbdad943e9289c47331fa532ac3ad2/src/mistral_common/protocol/instruct/validator.py',
};
const NEXT_ROLES: Record<string, string[]> = {
  system: ['system', 'user', 'assistant'],
  user: ['system', 'user', 'assistant'],
  assistant: ['user', 'assistant', 'tool'],
  tool: ['assistant', 'tool'],
};
const ORDER_ERROR = { type: 'invalid_request_message_order', code: '3230' };

const describeExtraField = (...path: (string | number)[]): Violation => ({
  status: 422,
  message: {
    detail: [{ type: 'extra_forbidden', loc: ['body', ...path], msg: 'Extra inputs are not permitted' }],
  },
});

export const MISTRAL_ROLE_ORDER: Rule = {
  name: 'role-order',
  source: VALIDATOR,
  *findViolations({ body: { messages } }) {
    for (const [index, { role }] of messages.slice(1).entries())
      if (!NEXT_ROLES[messages[index].role]!.includes(role))
        yield { ...ORDER_ERROR, message: `Unexpected role '${role}' after role '${messages[index].role}'` };
  },
};

export const MISTRAL_LAST_ROLE: Rule = {
  name: 'last-role',
  source: VALIDATOR,
  *findViolations({ body }) {
    const { role, prefix } = body.messages.at(-1);
    if (role === 'assistant' && !prefix)
      yield {
        ...ORDER_ERROR,
        message:
          'Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant',
      };
  },
};

export const MISTRAL_RULES: Rule[] = [
  {
    name: 'stream-options',
    isNegotiated: true,
    source: { report: 'https://github.com/avante-corp/avante.nvim/issues/2347' },
    *findViolations({ body }) {
      for (const field of Object.keys(body.stream_options ?? {}))
        yield describeExtraField('stream_options', field);
    },
  },
  {
    name: 'unknown-field',
    source: { report: 'https://github.com/BerriAI/litellm/issues/30835' },
    *findViolations({ body }) {
      for (const [index, message] of body.messages.entries())
        for (const field of listUnknownFields(message, 'role content tool_calls prefix tool_call_id name'))
          yield describeExtraField('messages', index, message.role, field);
    },
  },
  MISTRAL_LAST_ROLE,
  MISTRAL_ROLE_ORDER,
  {
    name: 'result-count',
    source: VALIDATOR,
    *findViolations({ body: { messages } }) {
      for (const [index, message] of messages.entries())
        if (
          message.role === 'assistant' &&
          listCallIds(message).length !== listResultIds(messages, index).length
        )
          yield { ...ORDER_ERROR, message: 'Not the same number of function calls and responses' };
    },
  },
  {
    name: 'empty-message',
    source: VALIDATOR,
    *findViolations({ body }) {
      for (const message of body.messages)
        if (message.role === 'assistant' && !message.content?.length && !listCallIds(message).length)
          yield 'Assistant message must have either content or tool_calls, but not both.';
    },
  },
  {
    name: 'call-id-format',
    source: VALIDATOR,
    *findViolations({ body }) {
      for (const id of body.messages.flatMap((message: any) => message.tool_call_id ?? listCallIds(message)))
        if (!/^[a-zA-Z0-9]{9}$/.test(id))
          yield `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`;
    },
  },
  {
    name: 'tool-name',
    source: VALIDATOR,
    *findViolations({ body: { tools = [], messages } }) {
      const calls = messages.flatMap((message: any) => message.tool_calls ?? []);
      for (const { name } of [...tools, ...calls].map((item) => item.function))
        if (!/^[\w-]{1,64}$/.test(name))
          yield `Function name was ${name} but must be a-z, A-Z, 0-9, or contain underscores and dashes, with a maximum length of 64.`;
    },
  },
];
