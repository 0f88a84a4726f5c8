import { signal } from '@preact/signals';
import { UnsecuredJWT } from 'jose';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createStepUp } from '../../../../widget/abilities/step-up.ts';

const SERVER_TIME = 1_800_000_000_000;

beforeEach(() => {
  vi.useFakeTimers({ now: SERVER_TIME });
  vi.spyOn(console, 'error').mockImplementation(() => {});
  vi.spyOn(console, 'warn').mockImplementation(() => {});
});

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** A dialog for a call that needs a sign-in within 300 seconds. The provider settles as `signIn` does. */
function createFixture({ authAgeSeconds = 3_600 } = {}) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const signIn = Promise.withResolvers<void>();
  const provider = vi.fn(() => signIn.promise);
  const jwt = new UnsecuredJWT({ auth_time: SERVER_TIME / 1000 - authAgeSeconds }).encode();
  const client = { getLastJwt: () => jwt, identify: vi.fn(async () => {}) };
  const call: any = {
    id: 'a',
    args: { amount: 5 },
    stepUp: { maxAuthAgeSeconds: 300, serverTime: SERVER_TIME },
  };
  const confirmations = signal([{ call }]);
  const site = signal<any>({ stepUpProvider: provider });
  const stepUp = createStepUp(
    { client, registry: { site }, openPanel() {}, lifetimeSignal: lifetime.signal },
    confirmations,
  );
  const sendConfirmation = vi.fn(async (): Promise<any> => undefined);
  const confirmCall = () => stepUp.confirmCall('a', sendConfirmation);
  return { call, client, confirmations, confirmCall, lifetime, provider, sendConfirmation, signIn, stepUp };
}

test('the provider is called synchronously and once, and the confirmation follows it', async () => {
  const { confirmCall, provider, sendConfirmation, signIn, stepUp } = createFixture();
  const result = confirmCall();
  expect(provider.mock.calls).toEqual([[{ maxAuthAgeSeconds: 300 }]]);
  await confirmCall();
  expect(stepUp.confirmations.value[0]!.isSigningIn).toBe(true);
  expect(sendConfirmation).not.toHaveBeenCalled();
  signIn.resolve();
  expect(await result).toBeUndefined();
  expect(provider).toHaveBeenCalledOnce();
  expect(sendConfirmation).toHaveBeenCalledOnce();
});

test.each([0, 3_600_000, -3_600_000])(
  'a device clock that is off by %i ms changes nothing',
  async (offsetMs) => {
    vi.setSystemTime(SERVER_TIME + offsetMs);
    const { confirmCall, provider, sendConfirmation } = createFixture({ authAgeSeconds: 200 });
    await confirmCall();
    expect(sendConfirmation).toHaveBeenCalledOnce();
    expect(provider).not.toHaveBeenCalled();
    vi.advanceTimersByTime(101_000);
    void confirmCall();
    expect(provider).toHaveBeenCalledOnce();
  },
);

test('a token that the server rejected is not tried again without the provider', async () => {
  const { confirmCall, provider, sendConfirmation } = createFixture({ authAgeSeconds: 0 });
  sendConfirmation.mockResolvedValue({ code: 'step_up_required', message: '' });
  expect(await confirmCall()).toMatchObject({ code: 'step_up_required' });
  void confirmCall();
  expect(provider).toHaveBeenCalledOnce();
});

test('a provider that throws confirms nothing', async () => {
  const { confirmCall, provider, sendConfirmation } = createFixture();
  provider.mockImplementation(() => {
    throw new Error('Popup blocked');
  });
  expect(await confirmCall()).toMatchObject({ code: 'step_up_failed' });
  expect(sendConfirmation).not.toHaveBeenCalled();
});

test('a provider that hangs times out, and its late sign-in only refreshes the token', async () => {
  const { client, confirmCall, sendConfirmation, signIn, stepUp } = createFixture();
  const result = confirmCall();
  await vi.advanceTimersByTimeAsync(120_000);
  expect(await result).toMatchObject({ code: 'step_up_failed' });
  expect(stepUp.confirmations.value[0]!.isSigningIn).toBe(false);
  signIn.resolve();
  await vi.advanceTimersByTimeAsync(0);
  expect(client.identify).toHaveBeenCalledOnce();
  expect(sendConfirmation).not.toHaveBeenCalled();
});

type Fixture = ReturnType<typeof createFixture>;

test.each<[string, (fixture: Fixture) => unknown]>([
  ['the call ends', ({ confirmations }) => (confirmations.value = [])],
  [
    'its arguments change',
    ({ call, confirmations }) => (confirmations.value = [{ call: { ...call, args: {} } }]),
  ],
  [
    'a late preview arrives',
    ({ call, confirmations }) => (confirmations.value = [{ call: { ...call, version: 1 } }]),
  ],
  ['the visitor changes', ({ lifetime }) => lifetime.abort()],
])('nothing is confirmed if %s during the sign-in', async (_, interrupt) => {
  const fixture = createFixture();
  const result = fixture.confirmCall();
  interrupt(fixture);
  fixture.signIn.resolve();
  await result;
  expect(fixture.sendConfirmation).not.toHaveBeenCalled();
});
