// Gathers the inputs of policy that need the database.
import type { ExceededQuota } from '../../../protocol/admin/quotas.ts';
import type { CallFacts, CallMode } from '../../../protocol/policy.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import { evaluateCallMode } from '../calls/call-mode.ts';
import type { Call } from '../calls/call.ts';
import type { PolicyContext } from '../policy-context.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { getFullArgsJson } from '../calls/bound-arguments.ts';

export interface FactsRequest {
  /** At `claim`, the call starts in this transaction unless the facts prevent it. */
  stage: 'proposal' | 'edit' | 'claim';
  tool: ResolvedTool;
  /** `argsJson` is valid for `tool`. At `edit`, it has the new arguments. */
  call: Pick<Call, 'id' | 'argsJson' | 'boundArgsJson' | 'via' | 'staffApproval' | 'addressWarning'>;
  context: PolicyContext;
}

/** What staff are shown about the facts. */
export interface FactDetails {
  quota?: ExceededQuota;
}

/** Makes no query for a tool to which no fact can apply. */
export async function gatherCallFacts(
  conversation: ConversationTransaction,
  { stage, tool, call }: FactsRequest,
): Promise<CallFacts & FactDetails> {
  const facts: CallFacts & FactDetails = {};
  // An undo only reverts what policy already allowed.
  if (call.via === 'undo') return facts;
  facts.quota = await conversation.quotas.findExceeded(tool, getFullArgsJson(call));
  // At any later stage, a person has seen the address.
  facts.hasUnknownAddress = stage === 'proposal' && !!call.addressWarning;
  facts.exceededQuota = facts.quota?.onExceeded;
  return facts;
}

/** Mode rules parse the arguments losslessly and index their keys, which is far slower than `JSON.parse`. */
const MODE_RULE_COST_FACTOR = 8;

/** Charges one evaluation of the mode rules of `tool` to the conversation's requester. */
export function chargeModeRules(
  { cost }: ConversationTransaction,
  tool: ResolvedTool | undefined,
  argsJson: string,
): void {
  if (tool?.modeRules?.length) cost.addProcessedBytes(MODE_RULE_COST_FACTOR * argsJson.length);
}

/** Returns the mode of a call that is being proposed or edited. */
export async function resolveCallMode(
  conversation: ConversationTransaction,
  request: FactsRequest,
): Promise<CallMode & FactDetails> {
  const { tool, call, context } = request;
  chargeModeRules(conversation, tool, call.argsJson);
  const facts = await gatherCallFacts(conversation, request);
  return { ...evaluateCallMode(tool, context.visitor, getFullArgsJson(call), facts), quota: facts.quota };
}
