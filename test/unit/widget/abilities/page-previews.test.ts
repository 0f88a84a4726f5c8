// @vitest-environment happy-dom
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import {
  MAX_COMMAND_BYTES,
  MAX_PREVIEW_FIELDS,
  MAX_PREVIEW_VALUE_LENGTH,
} from '../../../../protocol/limits.ts';
import type { PreviewContext } from '../../../../protocol/page-api.ts';
import type { CallItem } from '../../../../protocol/wire/events.ts';
import { advanceTime, createGateFixture, type GateFixture } from './gate-fixture.ts';

const PENDING: Partial<CallItem> = {
  state: 'awaiting_visitor',
  ask: true,
  preview: { state: 'pending', source: 'page', fields: [] },
};
const TOTAL_FIELDS = [{ label: 'Total', value: 5 }];

let fixture: GateFixture;
beforeEach(() => {
  fixture = createGateFixture();
});

const getReportedFields = () => fixture.getCommandBodies('preview').map(({ fields }) => fields);

async function receivePendingCall(fields?: Partial<CallItem>) {
  fixture.receiveCall({ ...PENDING, ...fields });
  await advanceTime();
}

/** Registers a `preview` that never settles, and returns the signals that it is given. */
function registerHangingPreview() {
  const signals: AbortSignal[] = [];
  fixture.registerAbility({
    preview: (_args, { signal }: PreviewContext) => new Promise(() => signals.push(signal)),
  });
  return signals;
}

describe('an action’s preview', () => {
  test.each([
    ['an object', { Total: 5 }, TOTAL_FIELDS],
    ['a list', TOTAL_FIELDS, TOTAL_FIELDS],
    ['a Map', new Map([['Total', 5]]), TOTAL_FIELDS],
    ['nothing', undefined, []],
    [
      'values that are not JSON',
      { A: 5n, B: undefined, C: [new Date(0)] },
      [
        { label: 'A', value: '5' },
        { label: 'B', value: null },
        { label: 'C', value: ['1970-01-01T00:00:00.000Z'] },
      ],
    ],
  ])('may resolve to %s', async (_, result: any, fields) => {
    fixture.registerAbility({ preview: async () => result });
    await receivePendingCall();
    expect(fixture.getCommandBodies('preview')).toEqual([{ call: 'call', args: { text: 'milk' }, fields }]);
  });

  test.each([
    ['throws', () => JSON.parse('{')],
    ['rejects', () => Promise.reject(new Error('No cart'))],
    ['returns a string', () => 'Total: 5'],
    ['returns a list without labels', () => [1, 2]],
  ])('is reported as failed if it %s', async (_, preview: any) => {
    const logError = vi.spyOn(console, 'error').mockImplementation(() => {});
    onTestFinished(() => logError.mockRestore());
    fixture.registerAbility({ preview });
    await receivePendingCall();
    expect(getReportedFields()).toEqual([null]);
    expect(logError).toHaveBeenCalledOnce();
  });

  test.each([
    ['unknown', 'https://other.example/', 0],
    ['unknown', 'ann@other.example', 0],
    ['composed', 'https://other.example/', 0],
    ['composed', 'ann@other.example', 2],
  ] as const)(
    'and `confirm`, with the warning %s about %s, make %i calls',
    async (reason, address, callCount) => {
      const callback = vi.fn((): any => undefined);
      fixture.registerAbility({ preview: callback, confirm: callback });
      await receivePendingCall({ addressWarning: { reason, addresses: [address] } });
      expect(callback).toHaveBeenCalledTimes(callCount);
    },
  );

  test('runs if the server requests it after the dialog has opened', async () => {
    fixture.registerAbility({ preview: () => TOTAL_FIELDS });
    await receivePendingCall({ state: 'ready', preview: undefined });
    await receivePendingCall({ state: 'ready' });
    expect(getReportedFields()).toEqual([TOTAL_FIELDS]);
  });

  test('is aborted and reported as failed after its timeout', async () => {
    const signals = registerHangingPreview();
    await receivePendingCall();
    expect(getReportedFields()).toEqual([]);
    await advanceTime(10_000);
    expect(signals[0]!.reason.name).toBe('TimeoutError');
    expect(getReportedFields()).toEqual([null]);
  });

  test('fits a command if it is huge, and still exceeds the server’s limits', async () => {
    const values = ['x'.repeat(1_000_000), Array(100_000).fill({ name: 'Mug' })];
    fixture.registerAbility({
      preview: () => Array.from({ length: 100 }, (_, index) => ({ label: 'A', value: values[index % 2] })),
    });
    await receivePendingCall();
    const [fields] = getReportedFields();
    expect(JSON.stringify(fields).length).toBeLessThan(MAX_COMMAND_BYTES / 2);
    expect(fields.length).toBeGreaterThan(MAX_PREVIEW_FIELDS);
    for (const { value } of fields)
      expect(JSON.stringify(value).length).toBeGreaterThan(MAX_PREVIEW_VALUE_LENGTH);
  });

  test('is sent again after a transient failure, and reported as failed if the server rejects it', async () => {
    const errors = [{ code: 'offline' }, { code: 'too_large' }];
    fixture.handlers.preview = () => ({ error: errors.shift() });
    fixture.registerAbility({ preview: () => TOTAL_FIELDS });
    await receivePendingCall();
    await advanceTime(5_000);
    expect(getReportedFields()).toEqual([TOTAL_FIELDS, TOTAL_FIELDS, null]);
  });

  test.each([
    ['a decline', () => fixture.receiveCall({ state: 'declined' })],
    ['an edit', () => fixture.receiveCall({ ...PENDING, args: { text: 'eggs' } })],
    ['the kill switch', () => fixture.setPolicy({ killSwitch: true })],
    ['a sign-out', () => fixture.lifetime.abort()],
  ])('is aborted, and reports nothing, after %s', async (_, interrupt) => {
    const signals = registerHangingPreview();
    await receivePendingCall();
    interrupt();
    await advanceTime();
    expect(signals[0]!.aborted).toBe(true);
    expect(getReportedFields()).toEqual([]);
  });

  test('runs once for given arguments, even if the action is registered again', async () => {
    const preview = vi.fn((_args: object) => TOTAL_FIELDS);
    fixture.registerAbility({ preview });
    await receivePendingCall();
    fixture.unregisterAbility();
    fixture.registerAbility({ preview });
    await receivePendingCall();
    await receivePendingCall({ args: { text: 'eggs' } });
    expect(preview.mock.calls.map(([args]) => args)).toEqual([{ text: 'milk' }, { text: 'eggs' }]);
  });

  test('runs for a call that waits for staff, as does `confirm`', async () => {
    fixture.registerAbility({ preview: () => TOTAL_FIELDS, confirm: 'Save it?' });
    await receivePendingCall({ state: 'awaiting_staff', ask: false });
    expect(Object.assign({}, ...fixture.getCommandBodies('preview'))).toMatchObject({
      fields: TOTAL_FIELDS,
      question: 'Save it?',
    });
  });

  test.each<[string, Partial<CallItem>, object?]>([
    ['is frozen', { preview: { state: 'ready', source: 'page', fields: [] }, question: 'Frozen?' }],
    ['belongs to another tab', { tab: 'other' }],
    ['is on hold', { held: true }],
    [
      'policy hides',
      {},
      { abilities: [{ name: 'note', enabled: false, permission: null, mode: null, rule: null }] },
    ],
  ])('does not run, nor does `confirm`, for a call that %s', async (_, fields, policy) => {
    const callback = vi.fn();
    fixture.registerAbility({ preview: callback, confirm: callback });
    fixture.setPolicy(policy);
    await receivePendingCall(fields);
    expect(callback).not.toHaveBeenCalled();
  });

  test('gets a parsed copy of the arguments, through which it can’t change what runs', async () => {
    const inputSchema = z.object({ order: z.any(), count: z.int().default(2) });
    const mutateArgs = ({ order, count }: any) => {
      order.total = 0;
      return count;
    };
    const execute = fixture.registerAbility({
      inputSchema,
      preview: (args) => ({ Count: mutateArgs(args) }),
      confirm: (args) => `Buy ${mutateArgs(args)}?`,
    });
    await receivePendingCall({ args: { order: { total: 5 } } });
    expect(fixture.gate.confirmations.value).toMatchObject([
      { question: 'Buy 2?', call: { args: { order: { total: 5 } } } },
    ]);
    await fixture.gate.confirmCall('call');
    await advanceTime();
    expect(execute).toHaveBeenCalledExactlyOnceWith({ order: { total: 5 }, count: 2 }, expect.anything());
  });
});

test('an async `confirm` is pending until it resolves, and the frozen question then takes precedence', async () => {
  const question = Promise.withResolvers<string>();
  fixture.registerAbility({ confirm: () => question.promise });
  await receivePendingCall({ preview: undefined });
  expect(fixture.gate.confirmations.value[0]!.isQuestionPending).toBe(true);
  question.resolve('Save milk?');
  await advanceTime();
  expect(fixture.gate.confirmations.value).toEqual([{ call: expect.anything(), question: 'Save milk?' }]);
  await receivePendingCall({ preview: undefined, question: 'From another tab?' });
  expect(fixture.gate.confirmations.value[0]!.question).toBe('From another tab?');
});

test('an edit that needs a new preview gives no consent, and is confirmed with its new version', async () => {
  const execute = fixture.registerAbility({ preview: () => TOTAL_FIELDS });
  fixture.handlers.decide = (body) => ({
    ...fixture.grantClaim(body, { ...PENDING, version: 1 }),
    granted: false,
  });
  await receivePendingCall();
  await fixture.gate.confirmCall('call', { text: 'eggs' });
  await advanceTime();
  expect(fixture.gate.confirmations.value).toMatchObject([{ call: { args: { text: 'eggs' } } }]);

  fixture.receiveCall({ args: { text: 'eggs' }, version: 1 });
  await advanceTime();
  expect(execute).not.toHaveBeenCalled();
  fixture.handlers.decide = fixture.grantClaim;
  await fixture.gate.confirmCall('call');
  await advanceTime();
  expect(fixture.getCommandBodies('decide').map(({ version }) => version)).toEqual([0, 1]);
  expect(execute).toHaveBeenCalledExactlyOnceWith({ text: 'eggs' }, expect.anything());
});

test('another tab’s read for a preview is never listed, and is claimed once its dialog is shown here', async () => {
  fixture.client.callWorker.mockResolvedValue({ state: 'succeeded' });
  fixture.receiveCall({ ...PENDING, runsOn: 'server', tab: 'other' });
  fixture.receiveCall({
    id: 'read',
    seq: 2,
    runsOn: 'browser',
    via: 'preview',
    previewOf: 'call',
    tab: 'other',
  });
  await advanceTime();
  expect(fixture.transcript.items.value.map(({ id }) => id)).toEqual(['call']);
  expect(fixture.gate.resumableCallIds.value).toEqual(['call']);
  expect(fixture.client.sendCommand).not.toHaveBeenCalled();
  fixture.gate.reviewCall('call');
  await advanceTime();
  expect(fixture.getCommandBodies('settle')).toMatchObject([{ call: 'read' }]);
  expect(fixture.getDialogIds()).toEqual(['call']);
});
