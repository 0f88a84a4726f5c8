// @vitest-environment happy-dom
import { beforeEach, expect, test } from 'vitest';
import type { ActionContext } from '../../../../protocol/page-api.ts';
import type { Setup } from '../../../../protocol/wire/events.ts';
import { advanceTime, createGateFixture, type GateFixture } from './gate-fixture.ts';

let fixture: GateFixture;
beforeEach(() => {
  fixture = createGateFixture();
});

function setGovernance(fields: Partial<Setup['policy']['abilities'][number]>): void {
  fixture.setPolicy({
    abilities: [{ name: 'note', enabled: true, permission: null, mode: null, rule: null, ...fields }],
  });
}

test('of the calls that the server sends as ready, each gets the mode of its arguments', async () => {
  const execute = fixture.registerAbility();
  setGovernance({
    mode: 'visitor',
    modeRules: [
      { when: { arg: 'size', op: 'gt', value: 100 }, mode: 'never' },
      { when: { arg: 'size', op: 'lt', value: 10 }, mode: 'auto' },
    ],
  });
  for (const size of [1, 50, 500])
    fixture.receiveCall({ id: `size-${size}`, seq: size, via: 'command', args: { size } });
  await advanceTime();
  expect(execute).toHaveBeenCalledExactlyOnceWith({ size: 1 }, expect.anything());
  expect(fixture.getDialogIds()).toEqual(['size-50']);
  expect(fixture.getOutcomes()).toContainEqual({
    state: 'failed',
    result: expect.stringContaining('does not allow this call'),
  });
});

test('maxAuthAgeSeconds requires a confirmation in auto mode', async () => {
  const execute = fixture.registerAbility();
  setGovernance({ maxAuthAgeSeconds: 60 });
  fixture.receiveCall();
  await advanceTime();
  expect(fixture.getDialogIds()).toEqual(['call']);
  expect(execute).not.toHaveBeenCalled();
});

test('a handler is not aborted by its own change of the context that a mode rule reads', async () => {
  fixture.setContext({ isLocked: false });
  fixture.registerAbility({
    async execute(_args: unknown, { signal }: ActionContext) {
      fixture.setContext({ isLocked: true });
      await new Promise((resolve) => setTimeout(resolve, 10));
      return signal.aborted;
    },
  });
  setGovernance({ modeRules: [{ when: { context: 'isLocked', op: 'eq', value: true }, mode: 'never' }] });
  fixture.receiveCall();
  await advanceTime();
  expect(fixture.getOutcomes()).toEqual([{ state: 'succeeded', result: 'false' }]);
});
