import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { computeDigest } from '../../platform/digest.ts';
import type { Model } from '../providers/models.ts';
import type { RequestTools } from '../tool-selection/built-in-planner.ts';
import { prepareTools, type RequestToolsDependencies } from '../tool-selection/prepare-tools.ts';
import { buildCallOptions, type PreparedCall } from './call-options.ts';
import type { History } from './history.ts';

export interface ModelRequest extends PreparedCall, Omit<RequestTools, 'tools'> {
  /** The size of `options` as JSON. */
  inputBytes: number;
}

const measureJson = (value: object): number => Buffer.byteLength(JSON.stringify(value));

/** Requests share their tool definitions, which are often most of their size. */
const toolSizes = new WeakMap<object, number>();

function measureOptions({ tools = [], ...otherOptions }: PreparedCall['options']): number {
  const toolBytes = tools.reduce((sum, tool) => sum + toolSizes.getOrInsertComputed(tool, measureJson), 0);
  return toolBytes + measureJson(otherOptions);
}

/** Builds the conversation's next model request, with the tools that its visitor may use now, and charges its cost. */
export async function prepareModelRequest(
  dependencies: RequestToolsDependencies,
  conversation: ConversationTransaction,
  model: Model,
  { entries, segments, hasReadableResults }: History,
): Promise<ModelRequest> {
  const { assistant } = (await conversation.getSnapshot()).settings;
  const { tools, ...toolNames } = await prepareTools(
    dependencies,
    conversation,
    model.config.provider,
    entries,
    hasReadableResults,
  );
  const call = buildCallOptions({
    model,
    assistant,
    segments,
    tools,
    cacheKey: computeDigest(conversation.id),
  });
  const inputBytes = measureOptions(call.options);
  conversation.cost.addProcessedBytes(inputBytes);
  return { ...call, inputBytes, ...toolNames };
}
