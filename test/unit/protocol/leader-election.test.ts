import { afterEach, expect, test, vi } from 'vitest';
import { createLeaderElection } from '../../../protocol/leader-election.ts';

afterEach(() => {
  vi.restoreAllMocks();
});

function createTab() {
  const transport = { sendClaim: vi.fn<(rank: number) => void>(), sendResignation: vi.fn<() => void>() };
  return { ...transport, election: createLeaderElection(transport) };
}

test('of two claims in the same millisecond, exactly one keeps the leadership', () => {
  vi.spyOn(Date, 'now').mockReturnValue(1_000);
  vi.spyOn(Math, 'random').mockReturnValueOnce(0.75).mockReturnValueOnce(0.25);
  const [firstTab, secondTab] = [createTab(), createTab()];
  firstTab.election.claim();
  secondTab.election.claim();
  expect(firstTab.election.receiveClaim(secondTab.sendClaim.mock.lastCall![0])).toBe(false);
  expect(secondTab.election.receiveClaim(firstTab.sendClaim.mock.lastCall![0])).toBe(true);
  expect([firstTab.election.isLeader(), secondTab.election.isLeader()]).toEqual([true, false]);
});

test('a heartbeat repeats the original rank, so it never displaces a later claim', () => {
  const now = vi.spyOn(Date, 'now').mockReturnValue(1_000);
  const { election, sendClaim } = createTab();
  election.claim();
  now.mockReturnValue(5_000);
  election.repeatClaim();
  expect(sendClaim.mock.calls[1]).toEqual(sendClaim.mock.calls[0]);
  expect(election.receiveClaim(2_000)).toBe(true);
  election.repeatClaim();
  expect(sendClaim).toHaveBeenCalledTimes(2);
});

test('only a leader broadcasts its resignation', () => {
  const { election, sendResignation } = createTab();
  election.resign();
  expect(sendResignation).not.toHaveBeenCalled();
  election.claim();
  election.resign();
  expect(sendResignation).toHaveBeenCalledOnce();
  expect(election.isLeader()).toBe(false);
});
