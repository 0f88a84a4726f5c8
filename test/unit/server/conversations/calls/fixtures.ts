import { Settings } from '../../../../../protocol/admin/settings.ts';
import { DEFAULT_GOVERNANCE } from '../../../../../protocol/policy.ts';
import type { Call } from '../../../../../server/conversations/calls/call.ts';
import type { CallEvaluationInput } from '../../../../../server/conversations/calls/evaluate-call.ts';
import type { ResolvedTool } from '../../../../../server/tools/resolved-tool.ts';

export const NOW = Date.parse('2027-01-02T03:04:05.000Z');

/** Creates a ready call to the tool of `createTool`. */
export function createCall(overrides: Partial<Call> = {}): Call {
  return {
    id: 'call-1',
    conversationId: 'conversation-1',
    visitorId: 'visitor-1',
    userId: null,
    toolName: 'refund',
    state: 'ready',
    seq: 3,
    createdAt: NOW - 1_000,
    expiresAt: NOW + 60_000,
    kind: 'http',
    runsOn: 'server',
    title: 'Refund',
    description: 'Refunds.',
    permission: 'write',
    fingerprint: 'definition-1',
    requestFingerprint: 'request-1',
    argsJson: '{"amount":5}',
    via: 'model',
    replySeq: 2,
    resumesTurn: true,
    tab: 'tab-1',
    isConfirmed: false,
    needsConfirmation: false,
    isUndoable: false,
    transitions: [],
    ...overrides,
  };
}

/** Creates a server-run HTTP tool in `auto` mode. */
export function createTool(overrides: Partial<ResolvedTool> = {}): ResolvedTool {
  return {
    ...DEFAULT_GOVERNANCE,
    kind: 'http',
    mode: 'auto',
    name: 'refund',
    title: 'Refund',
    description: 'Refunds.',
    inputSchema: { type: 'object' },
    runsOn: 'server',
    maxDurationMs: 1_000,
    isUndoable: false,
    forwardsToken: false,
    getFingerprint: () => 'definition-1',
    getRequestFingerprint: () => 'request-1',
    ...overrides,
  };
}

export function createSnapshot(settings: object = {}): CallEvaluationInput['snapshot'] {
  return { settings: Settings.parse(settings), tools: new Map() };
}

/** Creates an input under which the call of `createCall` may start. */
export function createInput(overrides: Partial<CallEvaluationInput> = {}): CallEvaluationInput {
  return {
    tool: createTool(),
    snapshot: createSnapshot(),
    visitor: { claims: null, context: {} },
    isVisitorRevoked: false,
    areArgumentsValid: () => true,
    now: NOW,
    hasVisitorToken: false,
    ...overrides,
  };
}
