// Each scenario loads the server from all `addresses` at once, and returns its figures.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  COSTLY_CHECKS,
  COSTLY_REBUILDS,
  createLargePage,
  createRows,
  listNames,
} from '../support/costly-inputs.ts';
import { openUnreadStream, postChunked } from '../support/raw-clients.ts';
import { createVisitor, createId } from '../support/visitor.ts';
import { waitUntil } from '../support/wait.ts';

const createAbility = (name: string, fields = {}) => ({ name, description: 'Does nothing.', ...fields });
const countByValue = (values: string[]) =>
  Object.fromEntries([...Map.groupBy(values, String)].map(([value, group]) => [value, group.length]));
const getCode = ({ body }) => body.error?.code ?? body.call?.state ?? 'ok';
const requestRun = (visitor, tool: string, args = {}) =>
  visitor
    .request('run', { id: createId(), tool, args, via: 'command' })
    .then(getCode, () => 'connection_reset');

/** Runs `task` `count` times, `concurrency` at once. */
async function repeatConcurrently(
  count: number,
  concurrency: number,
  task: (index: number) => Promise<string>,
) {
  const codes: string[] = [];
  let nextIndex = 0;
  const runWorker = async () => {
    while (nextIndex < count) codes.push(await task(nextIndex++));
  };
  await Promise.all(Array.from({ length: concurrency }, runWorker));
  return codes;
}

const runForEachAddress = async (addresses: string[], task: (address: string) => Promise<string[]>) =>
  countByValue((await Promise.all(addresses.map(task))).flat());

async function checkCostlySchemas({ url, addresses }) {
  const checks = Object.values(COSTLY_CHECKS);
  const codes = await runForEachAddress(addresses, async (address) => {
    const rebuilds = Object.values(COSTLY_REBUILDS).map((inputSchema) => {
      const abilities = listNames(6).map((name) =>
        createAbility(name, { inputSchema: { ...inputSchema, $comment: createId() } }),
      );
      return createVisitor(url, { address, abilities }).request('send', { id: createId(), text: 'Hi' });
    });
    await Promise.all(rebuilds);
    // Each schema is new, so none is served from the cache.
    return repeatConcurrently(2 * checks.length, checks.length, (index) => {
      const [schema, args] = checks[index % checks.length];
      const abilities = [createAbility('check', { inputSchema: { ...schema, $comment: createId() } })];
      return requestRun(createVisitor(url, { address, abilities }), 'check', args);
    });
  });
  assert.equal(codes.awaiting_visitor, undefined, 'Invalid arguments were accepted.');
  assert.ok(codes.invalid_args || codes.slow_schema, 'No check was made.');
  return codes;
}

async function openUnreadStreams({ url, addresses, admin }) {
  const sockets = [];
  const pollBytes = [];
  const codes = await runForEachAddress(addresses, async (address) => {
    const visitor = createVisitor(url, { address, abilities: [createAbility('note')] });
    const callCodes = await repeatConcurrently(58, 4, (index) =>
      requestRun(visitor, 'note', index % 2 ? { text: 'x'.repeat(63_000) } : { rows: createRows(21_000) }),
    );
    const poll = await visitor.request('events', { after: 1, poll: true });
    assert.equal(poll.status, 200);
    pollBytes.push(...poll.body.split('\n\n').map(({ length }) => length));
    for (let index = 0; index < 50; index++) sockets.push(await openUnreadStream(visitor, index % 2));
    return callCodes;
  });
  await sleep(1_000 * addresses.length);
  await admin.get('/conversations');
  sockets.forEach((socket) => socket.destroy());
  const largestEventBytes = Math.max(...pollBytes);
  assert.ok(largestEventBytes < 150_000, `One event had ${largestEventBytes} bytes.`);
  return { ...codes, unreadStreams: sockets.length, largestEventBytes };
}

async function consumeTokens({ url, addresses, limits, getBilledTokens }) {
  const codes = await runForEachAddress(addresses, (address) =>
    repeatConcurrently(500, 50, async () => {
      const text = `${address} `.padEnd(16_000, 'x');
      return getCode(await createVisitor(url, { address }).request('send', { id: createId(), text }));
    }),
  );
  const billed: number[] = Object.values(await getBilledTokens());
  const [largestShare, totalTokens] = [
    Math.max(...billed),
    billed.reduce((sum, tokenCount) => sum + tokenCount, 0),
  ];
  assert.ok(totalTokens > 0 && totalTokens <= limits.tokensPerDay, `${totalTokens} tokens were billed.`);
  assert.ok(largestShare <= limits.tokensPerDay / 10, `One address was billed ${largestShare} tokens.`);
  return { ...codes, largestShare, totalTokens };
}

async function storeLargePages({ url, addresses, limits, dataDir }) {
  const sendPage = (address: string) =>
    postChunked(createVisitor(url, { address }), 'send', {
      id: createId(),
      text: 'Hi',
      page: createLargePage(),
    });
  /** Four at once stay within the rate limits, and fifty do not. */
  async function sendPages(address: string) {
    const steadyCount = 3 * addresses.length;
    const steadyCodes = await repeatConcurrently(steadyCount, 4, () => sendPage(address));
    return [...steadyCodes, ...(await repeatConcurrently(590 - steadyCount, 50, () => sendPage(address)))];
  }

  async function sendUntilDailyLimit() {
    for (let count = 0; ;) {
      const code = await sendPage('192.0.2.250');
      if (code === 'daily_limit') return count;
      assert.notEqual(code, 'connection_reset');
      if (code === 'ok') count++;
      else await sleep(1_000);
      assert.ok(count * 0.96 <= limits.storageMegabytesPerDay / 10, `One address stored ${count} pages.`);
    }
  }

  const [codes, storedPages] = await Promise.all([
    runForEachAddress(addresses, sendPages),
    sendUntilDailyLimit(),
  ]);
  const diskMegabytes = Math.round(
    readdirSync(dataDir).reduce((sum, name) => sum + statSync(join(dataDir, name)).size, 0) / 1e6,
  );
  assert.ok(
    storedPages > 0 && diskMegabytes <= limits.storageMegabytesPerDay,
    `${diskMegabytes} MB are on disk.`,
  );
  return { ...codes, storedPagesOfOneAddress: storedPages, diskMegabytes };
}

async function fillApprovalQueue({ url, addresses, admin }) {
  await waitUntil(async () => (await admin.request('GET', '/tools/find_order')).status === 200);
  const flooding = runForEachAddress(addresses, (address) =>
    repeatConcurrently(599, 50, () => {
      const name = `refund_${createId()}`;
      const abilities = [createAbility(name, { permission: 'financial' })];
      return requestRun(createVisitor(url, { address, abilities }), name);
    }),
  );
  for (let index = 0; index < 5 * addresses.length; index++)
    await admin.patch('/settings', { assistant: { greeting: `Hello ${index}` } });
  const codes = await flooding;
  assert.equal(codes.awaiting_staff, 20 * addresses.length);
  await admin.get('/tools/find_order');
  return codes;
}

export const SCENARIOS = {
  checkCostlySchemas,
  stallStreams: openUnreadStreams,
  spendTokens: consumeTokens,
  storeLargePages,
  floodApprovals: fillApprovalQueue,
};
