import { z } from 'zod';
import type { Settings } from '../../../protocol/admin/settings.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import { maskSecrets } from '../../../tool-runtime/relay/mask.ts';
import { parseArguments } from '../../assistant/arguments/parse-arguments.ts';
import { describeModelFailure, getProviderMessage } from '../../assistant/providers/failures.ts';
import type { Model } from '../../assistant/providers/models.ts';
import type { ModelReply } from '../../assistant/providers/stream-reply.ts';
import { joinTextParts } from '../../conversations/entries.ts';
import { ApiError } from '../../platform/errors.ts';
import type { ToolDefinition } from '../../tools/resolved-tool.ts';
import { createTestConversation } from './test-conversation.ts';

export const ModelTestResult = z.object({
  ok: z.boolean(),
  message: z.string(),
  /** Set if a request failed, or if its reply was not as expected. */
  failedStage: z.enum(['tool_call', 'tool_result', 'second_turn']).optional(),
});
export type ModelTestResult = z.infer<typeof ModelTestResult>;

interface Stage {
  name: ModelTestResult['failedStage'];
  /** Completes the sentence "The model failed …". */
  label: string;
  /** The visitor's message that starts the stage. */
  message?: string;
  /** Returns what is wrong with a complete reply, if anything. */
  findProblem(reply: ModelReply): string | undefined;
}

const MAX_MESSAGE_LENGTH = 1_000;
const EMPTY_REPLY = 'Its reply was empty.';

const TEST_TOOL: ToolDefinition = {
  name: 'get_test_code',
  description: 'Returns the code of a test.',
  inputSchema: { type: 'object', properties: { test: { type: 'string' } }, required: ['test'] },
};
const TEST_CODE = '4721';

const hasText = ({ parts }: ModelReply): boolean => joinTextParts(parts).trim() !== '';
const findToolCall = ({ parts }: ModelReply) => parts.find((part) => part.type === 'tool');

function findToolCallProblem(reply: ModelReply): string | undefined {
  const call = findToolCall(reply);
  if (!call)
    return hasText(reply)
      ? 'It answered in text and did not call the tool. Check that the model and its server support tool calls.'
      : EMPTY_REPLY;
  if (call.name !== TEST_TOOL.name) return 'It called a tool that was not offered.';
  try {
    parseArguments(call.input);
    return undefined;
  } catch (error) {
    if (error instanceof ApiError) return error.message;
    throw error;
  }
}

const STAGES: Stage[] = [
  {
    name: 'tool_call',
    label: 'on the first request, which asks for a tool call',
    message: `Call ${TEST_TOOL.name} for the test "connection", and tell me the code.`,
    findProblem: findToolCallProblem,
  },
  {
    name: 'tool_result',
    label: 'on the second request, which has the tool’s result',
    findProblem(reply) {
      if (findToolCall(reply))
        return 'It made another call instead of answering. Check that its chat template includes tool calls and results.';
      return hasText(reply) ? undefined : EMPTY_REPLY;
    },
  },
  {
    name: 'second_turn',
    label: 'on the third request, which starts a new turn',
    message: 'Thank you. What was the code again?',
    findProblem: (reply) => (hasText(reply) || findToolCall(reply) ? undefined : EMPTY_REPLY),
  },
];

/** The kind of failure, then the provider's message with the keys of `model` masked. */
function describeError({ config: { apiKey, baseURL } }: Model, error: unknown): string {
  // A provider's error can quote the URL, and release 0.1.0 accepted a key in it.
  const urlKeys = findCredentials('settings', { model: { url: baseURL } }).flatMap((slot) => [
    slot.value,
    slot.decodedValue,
  ]);
  const summary = describeModelFailure(error);
  const detail = getProviderMessage(error);
  if (detail === summary) return summary;
  return `${summary} ${maskSecrets(detail, apiKey ? [apiKey, ...urlKeys] : urlKeys)}`.trim();
}

function findReplyProblem(model: Model, stage: Stage, reply: ModelReply): string | undefined {
  if (reply.error) return describeError(model, reply.error);
  if (reply.cutoff === 'length')
    return 'Its reply reached limits.outputTokens or the end of its context window.';
  return reply.cutoff ? 'It refused to answer.' : stage.findProblem(reply);
}

/** Takes `model` through a tool call, its result and a second turn, and reports the first stage that fails. */
export async function testModel(model: Model | undefined, settings: Settings): Promise<ModelTestResult> {
  if (!model) return { ok: false, message: 'No model is set, so the assistant is in command mode.' };
  const conversation = createTestConversation(
    model,
    settings,
    TEST_TOOL,
    JSON.stringify({ code: TEST_CODE }),
  );
  let hasQuotedCode = false;
  for (const stage of STAGES) {
    if (stage.message) conversation.addMessage(stage.message);
    const reply = await conversation.runStep();
    const problem = findReplyProblem(model, stage, reply);
    if (problem) {
      const message = `${model.id} failed ${stage.label}. ${problem}`.slice(0, MAX_MESSAGE_LENGTH);
      return { ok: false, message, failedStage: stage.name };
    }
    hasQuotedCode ||= joinTextParts(reply.parts).includes(TEST_CODE);
  }
  const summary = hasQuotedCode
    ? 'It called a tool, used the result and took a second turn.'
    : 'It called a tool and took a second turn, but never repeated the tool’s result, so it may not see results.';
  return { ok: true, message: `${model.id} answered. ${summary}` };
}
