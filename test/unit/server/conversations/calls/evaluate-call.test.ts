import { describe, expect, test, vi } from 'vitest';
import type { Call } from '../../../../../server/conversations/calls/call.ts';
import {
  applyEvaluation,
  evaluateCall,
  getRetryableTool,
  type CallEvaluationInput,
} from '../../../../../server/conversations/calls/evaluate-call.ts';
import { createCall, createInput, createSnapshot, createTool, NOW } from './fixtures.ts';

type Case = [title: string, call: Partial<Call>, input: Partial<CallEvaluationInput>];

const STAFF_CALL: Partial<Call> = { staffApproval: { context: { plan: 'pro' } } };
const ABILITY_CALL: Partial<Call> = { kind: 'ability', runsOn: 'page', requestFingerprint: undefined };
const PAUSED = { snapshot: createSnapshot({ paused: true }) };
const editedTool = createTool({ getFingerprint: () => 'definition-2' });
const editedAbility = createTool({
  kind: 'ability',
  runsOn: 'page',
  getFingerprint: () => 'definition-2',
  getRequestFingerprint: undefined,
});
const proPlanTool = createTool({ rule: { context: 'plan', op: 'eq', value: 'pro' } });
const denyingTool = createTool({
  modeRules: [{ when: { arg: 'amount', op: 'gt', value: 1 }, mode: 'never' }],
});

describe('evaluateCall', () => {
  test.each<Case>([
    ['an unchanged tool in auto mode', {}, {}],
    ['a confirmed call in visitor mode', { isConfirmed: true }, { tool: createTool({ mode: 'visitor' }) }],
    ['a staff-approved server call', STAFF_CALL, { tool: createTool({ mode: 'staff' }) }],
    ['a staff-approved call whose rule holds in its stored context', STAFF_CALL, { tool: proPlanTool }],
    ['a staff-approved call over a staff quota', STAFF_CALL, { facts: { exceededQuota: 'staff' } }],
    [
      'a call that a quota sent to staff, when the quota has room again',
      { staffApproval: { context: {}, isOverQuota: true } },
      { tool: createTool({ mode: 'visitor' }) },
    ],
    ['an edit that keeps the request', {}, { tool: editedTool }],
    ['an edited ability that no person was shown', ABILITY_CALL, { tool: editedAbility }],
    [
      'a forwarded token that is present',
      {},
      { tool: createTool({ forwardsToken: true }), hasVisitorToken: true },
    ],
  ])('starts %s', (_, call, overrides) => {
    const input = createInput(overrides);
    expect(evaluateCall(createCall(call), input)).toEqual({ action: 'start', tool: input.tool });
  });

  test('expires a call at its deadline, before any policy reason', () => {
    expect(evaluateCall(createCall({ expiresAt: NOW }), createInput(PAUSED))).toEqual({
      action: 'end',
      transition: { state: 'expired', actor: 'system' },
    });
  });

  test.each<[...Case, string]>([
    ['a revoked visitor', STAFF_CALL, { isVisitorRevoked: true }, 'cancelled signed_out'],
    ['a deleted tool', {}, { tool: undefined }, 'cancelled missing'],
    ['a tool of another kind', {}, { tool: createTool({ kind: 'mcp' }) }, 'cancelled changed'],
    [
      'an edited request',
      {},
      { tool: { ...editedTool, getRequestFingerprint: () => 'request-2' } },
      'cancelled changed',
    ],
    [
      'an edit that invalidates the arguments',
      {},
      { tool: editedTool, areArgumentsValid: () => false },
      'cancelled changed',
    ],
    [
      'an edit with no stored requestFingerprint',
      { requestFingerprint: undefined },
      { tool: editedTool },
      'cancelled changed',
    ],
    [
      'an edited ability that a person was shown',
      { ...ABILITY_CALL, inputSchema: {} },
      { tool: editedAbility },
      'cancelled changed',
    ],
    ['the pause', {}, PAUSED, 'denied paused'],
    ['the pause, for an undo with staff approval', { ...STAFF_CALL, via: 'undo' }, PAUSED, 'denied paused'],
    ['a mode rule that denies its arguments', {}, { tool: denyingTool }, 'denied not_allowed'],
    [
      'a deny quota, despite staff approval',
      STAFF_CALL,
      { facts: { exceededQuota: 'deny' } },
      'denied over_quota',
    ],
    [
      'a preview that is over a staff quota',
      { via: 'preview' },
      { facts: { exceededQuota: 'staff' } },
      'denied over_quota',
    ],
    [
      'a preview that now needs the visitor',
      { via: 'preview' },
      { tool: createTool({ permission: 'read', mode: 'visitor' }) },
      'denied not_allowed',
    ],
    [
      'a preview that now has a side effect',
      { via: 'preview' },
      { tool: createTool({ permission: 'write' }) },
      'denied not_allowed',
    ],
    ['a disabled MCP surface', { via: 'mcp' }, {}, 'denied mcp_off'],
    [
      'a false rule',
      {},
      { tool: proPlanTool, visitor: { claims: null, context: { plan: 'free' } } },
      'denied rule',
    ],
    [
      'a mode that now needs staff',
      { isConfirmed: true },
      { tool: createTool({ mode: 'staff' }) },
      'denied needs_staff',
    ],
    [
      'the kill switch, for an absent ability',
      ABILITY_CALL,
      { tool: undefined, snapshot: createSnapshot({ killSwitch: true }) },
      'denied kill_switch',
    ],
  ])('ends a call for %s', (_, call, input, expected) => {
    const [state, reason] = expected.split(' ');
    expect(evaluateCall(createCall(call), createInput(input))).toEqual({
      action: 'end',
      transition: { state, actor: 'policy', reason },
    });
  });

  test('sends a confirmed call that exceeds a staff quota to staff', () => {
    const input = createInput({ facts: { exceededQuota: 'staff' } });
    expect(evaluateCall(createCall({ isConfirmed: true }), input)).toEqual({
      action: 'escalate',
      tool: input.tool,
    });
  });

  test('holds a blocked call that has staffApproval', () => {
    expect(evaluateCall(createCall(STAFF_CALL), createInput(PAUSED))).toEqual({
      action: 'hold',
      reason: 'paused',
    });
  });

  test.each<[...Case, boolean]>([
    ['awaiting_visitor', { state: 'awaiting_visitor', needsConfirmation: true }, {}, true],
    [
      'awaiting_staff',
      { ...STAFF_CALL, state: 'awaiting_staff' },
      { tool: createTool({ runsOn: 'browser' }) },
      false,
    ],
    ['a mode that now needs the visitor', {}, { tool: createTool({ mode: 'visitor' }) }, true],
    ['a dialog that is already open', { needsConfirmation: true }, {}, true],
    ['an approved server call whose hold has ended', { ...STAFF_CALL, holdReason: 'paused' }, {}, true],
    ['a staff-approved browser call', STAFF_CALL, { tool: createTool({ runsOn: 'browser' }) }, true],
    [
      'a forwarded token that is missing',
      { isConfirmed: true },
      { tool: createTool({ forwardsToken: true }) },
      true,
    ],
    ['an absent ability', ABILITY_CALL, { tool: undefined }, false],
    ['an absent, staff-approved ability', { ...ABILITY_CALL, ...STAFF_CALL }, { tool: undefined }, true],
  ])('waits for %s', (_, call, input, needsConfirmation) => {
    expect(evaluateCall(createCall(call), createInput(input))).toMatchObject({
      action: 'wait',
      needsConfirmation,
    });
  });

  test('does not mutate the call, or validate the arguments of an unchanged tool', () => {
    const call = createCall();
    const areArgumentsValid = vi.fn();
    evaluateCall(call, createInput({ tool: createTool({ mode: 'visitor' }), areArgumentsValid }));
    expect(call).toEqual(createCall());
    expect(areArgumentsValid).not.toHaveBeenCalled();
  });
});

describe('applyEvaluation', () => {
  test('a hold discards the confirmation, and a later evaluation clears the hold', () => {
    const call = createCall({ ...STAFF_CALL, isConfirmed: true, needsConfirmation: true });
    applyEvaluation(call, { action: 'hold', reason: 'paused' }, NOW);
    expect(call).toMatchObject({
      state: 'ready',
      holdReason: 'paused',
      isConfirmed: false,
      needsConfirmation: false,
    });
    applyEvaluation(call, { action: 'wait', tool: undefined, needsConfirmation: true }, NOW);
    expect(call).toMatchObject({ holdReason: undefined, isConfirmed: false, needsConfirmation: true });
  });

  test('an end applies its transition', () => {
    const call = createCall();
    applyEvaluation(
      call,
      { action: 'end', transition: { state: 'denied', actor: 'policy', reason: 'rule' } },
      NOW,
    );
    expect(call).toMatchObject({ state: 'denied', reason: 'rule', expiresAt: null });
  });

  test.each([
    ['an HTTP tool', 'definition-2', editedTool],
    ['an ability', 'definition-1', editedAbility],
  ])('after an accepted edit of %s, the fingerprint is %s', (_, fingerprint, tool) => {
    const call = createCall();
    applyEvaluation(call, { action: 'start', tool }, NOW);
    expect(call).toMatchObject({ state: 'ready', fingerprint });
  });
});

describe('getRetryableTool', () => {
  test('returns the tool of a running call, even past its deadline', () => {
    const input = createInput();
    expect(getRetryableTool(createCall({ state: 'running', expiresAt: NOW - 1 }), input)).toBe(input.tool);
  });

  test.each<Case>([
    ['a call that has ended', { state: 'unknown' }, {}],
    ['the pause', { state: 'running' }, PAUSED],
    ['a revoked visitor', { state: 'running' }, { isVisitorRevoked: true }],
    ['a mode that now needs the visitor', { state: 'running' }, { tool: createTool({ mode: 'visitor' }) }],
  ])('returns undefined for %s', (_, call, input) => {
    expect(getRetryableTool(createCall(call), createInput(input))).toBeUndefined();
  });
});
