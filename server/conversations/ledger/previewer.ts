// Gives a call that awaits a person its question, its record names and its preview.
import { isUnsafeToPreview } from '../../../protocol/wire/address-warning.ts';
import { isOpenState } from '../../../protocol/calls.ts';
import { MAX_ARGS_LENGTH, PREVIEW_WAIT_MS } from '../../../protocol/limits.ts';
import { getHiddenReason } from '../../../protocol/policy.ts';
import type { CallPreview } from '../../../protocol/wire/call-details.ts';
import { isServedByMcp, isWriteTool, type ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { inheritAddressWarning } from '../addresses/call-warning.ts';
import type { Call } from '../calls/call.ts';
import type { CallEvaluation } from '../calls/evaluate-call.ts';
import { generatePreviewReadId } from '../calls/preview-reads.ts';
import { lacksPreviewResult } from '../calls/preview-state.ts';
import type { PolicyContext } from '../policy-context.ts';
import { buildReadArguments, separateBoundArguments } from '../previews/read-arguments.ts';
import { applyReadFailure, updateQuestion } from '../previews/read-outcome.ts';
import { findRecordNames } from '../records/record-names.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { areArgumentsValid, getCaller } from './arguments.ts';
import { resolveCallMode } from './call-facts.ts';
import { cancelPreviewRead } from './save-call.ts';
import { getFullArgsJson } from '../calls/bound-arguments.ts';

export interface ReadProposal extends Pick<
  Call,
  'id' | 'argsJson' | 'boundArgsJson' | 'via' | 'tab' | 'previewOf'
> {
  tool: ResolvedTool;
}

export interface PreviewerDependencies {
  toolResolver: ToolResolver;
  proposeRead(
    conversation: ConversationTransaction,
    read: ReadProposal,
    context: PolicyContext,
  ): Promise<Call>;
  /** Called after the commit that made the preview of the call `callId` pending. */
  onPending(callId: string): void;
}

export interface Previewer {
  /**
   * Brings the details of `call` up to date with its arguments, in memory: the caller must save it. It keeps a preview
   * that would read the same again. Returns whether the preview now differs from the one that a person has seen.
   */
  updateDetails(
    conversation: ConversationTransaction,
    call: Call,
    tool: ResolvedTool,
    context: PolicyContext,
  ): Promise<boolean>;
  /** `updateDetails` for a call that was automatic, if `evaluation` has made it need confirmation. */
  addMissingDetails(
    conversation: ConversationTransaction,
    call: Call,
    evaluation: CallEvaluation,
    context: PolicyContext,
  ): Promise<void>;
}

/** Whether `read` may run now, without anybody's decision. */
async function isReadAutomatic(
  conversation: ConversationTransaction,
  call: Call,
  read: ReadProposal,
  context: PolicyContext,
): Promise<boolean> {
  const { tool, argsJson } = read;
  const { settings } = await conversation.getSnapshot();
  if (isWriteTool(tool) || getHiddenReason(settings, tool, context.visitor)) return false;
  if (call.via === 'mcp' && !isServedByMcp(tool)) return false;
  if (tool.forwardsToken && tool.runsOn === 'server' && !conversation.identity) return false;
  if (argsJson.length > MAX_ARGS_LENGTH || !areArgumentsValid(tool, argsJson, conversation)) return false;
  const addressWarning = inheritAddressWarning(call.addressWarning, argsJson, tool.inputSchema);
  const { mode } = await resolveCallMode(conversation, {
    stage: 'proposal',
    tool,
    call: { ...read, addressWarning },
    context,
  });
  return mode === 'auto';
}

/** Returns the result of `read` if its row has all of it, and the preview of `call` shows it. */
function getShownResult(call: Call, read: Call): string | undefined {
  return call.preview?.state === 'ready' && !read.resultDetails?.facts.omissions ? read.result : undefined;
}

export function createPreviewer({ toolResolver, proposeRead, onPending }: PreviewerDependencies): Previewer {
  function setPending(
    conversation: ConversationTransaction,
    call: Call,
    source: CallPreview['source'],
  ): void {
    call.preview = { state: 'pending', source, fields: [] };
    call.previewSlowAt = conversation.now + PREVIEW_WAIT_MS;
    conversation.tx.afterCommit(() => onPending(call.id));
  }

  /** Returns undefined if the read tool no longer exists, or `call` lacks the arguments that identify the record. */
  async function buildRead(
    conversation: ConversationTransaction,
    call: Call,
    { preview }: ResolvedTool,
    context: PolicyContext,
  ): Promise<ReadProposal | undefined> {
    const tool = preview && toolResolver.findTool(await conversation.getSnapshot(), undefined, preview.tool);
    const argsJson = tool && buildReadArguments(preview.args, getFullArgsJson(call), tool.inputSchema);
    const args = argsJson && separateBoundArguments(tool, argsJson, getCaller(conversation, context));
    if (!args) return undefined;
    return { id: generatePreviewReadId(), tool, ...args, via: 'preview', tab: call.tab, previewOf: call.id };
  }

  async function updateRemotePreview(
    conversation: ConversationTransaction,
    call: Call,
    tool: ResolvedTool,
    context: PolicyContext,
  ): Promise<boolean> {
    const proposal = await buildRead(conversation, call, tool, context);
    const previousRead = call.previewReadId ? await conversation.calls.find(call.previewReadId) : undefined;
    const isSameRead =
      previousRead?.toolName === proposal?.tool.name && previousRead?.argsJson === proposal?.argsJson;
    if (previousRead && isSameRead && (isOpenState(previousRead.state) || !lacksPreviewResult(call))) {
      updateQuestion(call, tool, getShownResult(call, previousRead));
      return false;
    }

    await cancelPreviewRead(conversation, call);
    updateQuestion(call, tool);
    call.previewReadId = undefined;
    if (!proposal || !(await isReadAutomatic(conversation, call, proposal, context))) {
      call.preview = tool.preview && { state: 'unavailable', source: 'server', fields: [] };
      return !!previousRead && !!call.preview;
    }

    const read = await proposeRead(conversation, proposal, context);
    call.previewReadId = read.id;
    setPending(conversation, call, read.runsOn);
    if (!isOpenState(read.state)) applyReadFailure(call, read);
    return true;
  }

  async function updateDetails(
    conversation: ConversationTransaction,
    call: Call,
    tool: ResolvedTool,
    context: PolicyContext,
  ): Promise<boolean> {
    const argsJson = getFullArgsJson(call);
    call.recordNames = await findRecordNames(toolResolver, conversation, { tool, argsJson }, context);
    if (tool.runsOn !== 'page') return updateRemotePreview(conversation, call, tool, context);
    if (!tool.hasPagePreview || call.preview) return false;
    if (isUnsafeToPreview(call.addressWarning)) {
      call.preview = { state: 'unavailable', source: 'page', fields: [] };
      return false;
    }
    setPending(conversation, call, 'page');
    return true;
  }

  return {
    updateDetails,

    async addMissingDetails(conversation, call, evaluation, context) {
      const tool = evaluation.action === 'wait' ? evaluation.tool : undefined;
      // Only a call that a person has been shown has `inputSchema`.
      if (!tool || !call.needsConfirmation || call.inputSchema || call.undoOf) return;
      // The page has changed the ability, so its schema may not describe these arguments.
      if (tool.getFingerprint() !== call.fingerprint) return;
      call.inputSchema = tool.inputSchema;
      await updateDetails(conversation, call, tool, context);
    },
  };
}
