import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOpenState } from '../../../../protocol/calls.ts';
import { createAbility, closeAfterTest, startAssistant } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { signToken } from '../../../support/server.ts';
import { startServerPair } from '../../../support/server-pair.ts';
import { createId, createVisitor } from '../../../support/visitor.ts';
import { waitUntil } from '../../../support/wait.ts';

const modeArbitrary = fc.constantFrom('auto', 'visitor', 'staff');
const answerArbitrary = fc.constantFrom(
  'confirm',
  'confirm',
  'approve',
  'approve',
  'claim',
  'claim',
  'claim',
  'confirm and claim',
  'decline',
  'reject',
  'withdraw',
);
const changeArbitrary = fc.oneof(
  fc.record({ mode: modeArbitrary }),
  fc.constantFrom(
    { mode: 'never' },
    { enabled: false },
    { enabled: true },
    { rule: { signedIn: true } },
    { rule: null },
  ),
  fc.constantFrom({ paused: true }, { paused: false }, { killSwitch: true }, { killSwitch: false }),
);
/** The steps of a round are sent concurrently, so its policy change races with its answers. */
const roundArbitrary = fc.record({
  answers: fc.array(answerArbitrary, { maxLength: 3 }),
  change: fc.option(changeArbitrary, { freq: 2 }),
});

test(
  'no order of answers, claims and policy changes runs a call twice or against policy',
  { timeout: 180_000 },
  async () => {
    const backend = closeAfterTest(await startBackend((_, response) => sendJson(response, {})));
    const { server, admin } = await startAssistant({
      model: false,
      env: { SYNCANIX_PRIVATE_HOSTS: backend.host },
    });
    await admin.patch('/settings', { limits: { messagesPerAddressMinute: 1e6 } });
    await admin.put('/tools/page', { kind: 'ability' });
    await admin.put('/tools/browser', {
      kind: 'http',
      description: 'Posts.',
      request: { method: 'POST', url: '/post' },
    });
    await admin.put('/tools/server', {
      kind: 'http',
      description: 'Posts.',
      request: { method: 'POST', url: backend.url },
    });
    const totals = { started: 0, notStarted: 0 };

    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom('page', 'browser', 'server'),
        modeArbitrary,
        fc.array(roundArbitrary, { minLength: 2, maxLength: 5 }),
        async (tool, initialMode, rounds) => {
          let policy = { mode: initialMode, enabled: true, rule: null, paused: false, killSwitch: false };
          const savePolicy = (patch) =>
            admin.patch('paused' in patch || 'killSwitch' in patch ? '/settings' : `/tools/${tool}`, patch);
          await savePolicy({ mode: initialMode, enabled: true, rule: null });
          await savePolicy({ paused: false, killSwitch: false });

          const sentAnswers = new Set<string>();
          const isAllowedBy = ({ mode, enabled, rule, paused, killSwitch }) =>
            enabled &&
            !rule &&
            !paused &&
            !(killSwitch && tool === 'page') &&
            {
              auto: true,
              visitor: sentAnswers.has('confirm'),
              staff: sentAnswers.has('approve'),
              never: false,
            }[mode];

          const visitor = createVisitor(server.url, { abilities: [createAbility('page')] });
          const call = await visitor.run(tool);
          let grantCount = 0;
          let hasStarted = call.state === 'running';
          expect(!hasStarted || initialMode === 'auto').toBe(true);
          let hasEnded = false;

          for (const { answers, change } of rounds) {
            const previousPolicy = policy;
            policy = { ...policy, ...change };
            answers.forEach((answer) => sentAnswers.add(answer.split(' ')[0]));
            await Promise.all([
              change && savePolicy(change),
              ...answers.map(async (answer) => {
                if (!answer.endsWith('claim'))
                  return answer === 'approve' || answer === 'reject'
                    ? admin.request('POST', `/calls/${call.id}/${answer}`)
                    : visitor.decide(call, answer);
                const { granted } = await visitor.perform(call, undefined, { confirm: answer !== 'claim' });
                grantCount += Number(granted);
              }),
            ]);
            const { moves, state } = await admin.get(`/calls/${call.id}`);
            if (!hasStarted && (grantCount || moves.some((move) => move.state === 'running'))) {
              hasStarted = true;
              expect(isAllowedBy(previousPolicy) || isAllowedBy(policy)).toBe(true);
              expect(hasEnded).toBe(false);
            }
            hasEnded = !isOpenState(state);
          }

          await visitor.decide(call, 'withdraw');
          await waitUntil(async () => !isOpenState((await admin.get(`/calls/${call.id}`)).state));
          const requestCount = backend.received.filter(({ headers }) =>
            headers['idempotency-key']?.includes(call.id),
          ).length;
          expect(grantCount + requestCount).toBe(Number(hasStarted));
          totals[hasStarted ? 'started' : 'notStarted']++;
        },
      ),
      { seed: 7, numRuns: 150 },
    );
    expect(Math.min(totals.started, totals.notStarted)).toBeGreaterThan(30);
  },
);

const MODE_RULES = [
  { when: { arg: 'amount', op: 'lt', value: 25 }, mode: 'auto' },
  { when: { arg: 'amount', op: 'lt', value: 50 }, mode: 'visitor' },
];
const amountArbitrary = fc.constantFrom(10, 20, 20, 30, 40, 40, 60);
const quotaArbitrary = fc
  .tuple(
    fc.constantFrom({ max: 1 }, { max: 2 }, { sumArgument: 'amount', max: 50 }),
    fc.record({ scope: fc.constantFrom('user', 'global'), onExceeded: fc.constantFrom('staff', 'deny') }),
  )
  .map(([limit, fields]) => ({ sumArgument: undefined, ...limit, ...fields, windowMinutes: 60 }));
const racingCallArbitrary = fc.record({
  userIndex: fc.nat(1),
  amount: amountArbitrary,
  editedAmount: fc.option(amountArbitrary, { freq: 2 }),
  staffAnswer: fc.constantFrom('approve', 'reject', 'reject'),
});

async function startRace() {
  const backend = closeAfterTest(await startBackend((_, response) => sendJson(response, {})));
  const assistant = await startAssistant({ model: 'Done.', env: { SYNCANIX_PRIVATE_HOSTS: backend.host } });
  await assistant.admin.patch('/settings', {
    limits: { messagesPerAddressMinute: 1e6, messagesPerVisitorMinute: 1e6, requestsPerAddressMinute: 1e6 },
  });
  const inputSchema = { type: 'object', properties: { amount: { type: 'number' } } };
  const createHttpTool = (url: string) => ({
    kind: 'http',
    description: 'Posts.',
    inputSchema,
    request: { method: 'POST', url },
  });
  return {
    ...assistant,
    backend,
    inputSchema,
    createHttpTool,
    servers: await startServerPair(assistant.server),
  };
}

test(
  'no race of calls, edits and approvals on two servers passes a quota or a mode rule',
  { timeout: 180_000 },
  async () => {
    const { admin, backend, servers, inputSchema, createHttpTool } = await startRace();
    const records = {
      page: { kind: 'ability' },
      browser: createHttpTool('/post'),
      server: createHttpTool(backend.url),
    };
    const totals = { started: 0, edited: 0, overQuota: 0 };

    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom('page', 'browser', 'server'),
        fc.array(quotaArbitrary, { minLength: 1, maxLength: 2 }),
        fc.array(racingCallArbitrary, { minLength: 6, maxLength: 8 }),
        async (runsOn, quotas, plans) => {
          const tool = `tool_${createId()}`;
          await admin.put(`/tools/${tool}`, {
            ...records[runsOn],
            mode: 'staff',
            modeRules: MODE_RULES,
            quotas,
          });

          /** Takes one call to its end, on alternating servers. `amounts` are those that its target received. */
          async function runCall({ userIndex, amount, editedAmount, staffAnswer }, index: number) {
            const visitor = createVisitor(servers[index % 2].url, {
              abilities: [createAbility(tool, { inputSchema })],
              identity: await signToken({ sub: `${tool}_${userIndex}` }),
            });
            const amounts: number[] = [];
            let [isConfirmed, isApproved] = [false, false];
            let call = await visitor.run(tool, { amount });
            for (let step = index + 1; isOpenState(call.state); step++) {
              const server = servers[step % 2];
              visitor.state.url = server.url;
              if (call.state === 'awaiting_staff') {
                await server.admin.post(`/calls/${call.id}/${staffAnswer}`);
                isApproved = staffAnswer === 'approve';
              } else if (call.ask) {
                const args =
                  editedAmount && !isConfirmed && !isApproved ? { amount: editedAmount } : undefined;
                const { status } = await visitor.request('decide', {
                  call: call.id,
                  answer: 'confirm',
                  args,
                });
                // An edit that a quota denies leaves the call waiting.
                if (status !== 200) await visitor.decide(call, 'confirm');
                isConfirmed = true;
              } else if (call.state === 'ready') {
                const claim = await visitor.perform(call);
                if (claim.granted)
                  amounts.push(
                    (claim.work ? JSON.parse(claim.work.work.request.body) : claim.call.args).amount,
                  );
              }
              call = await admin.get(`/calls/${call.id}`);
            }
            for (const { headers, body } of backend.received)
              if (headers['idempotency-key'] === call.id) amounts.push(JSON.parse(body).amount);
            return {
              userIndex,
              amounts,
              isConfirmed,
              isApproved,
              view: await admin.get(`/calls/${call.id}`),
            };
          }

          const outcomes = await Promise.all(plans.map(runCall));
          const sumUsage = (quota, userIndex: number, countedOutcomes: typeof outcomes) =>
            countedOutcomes
              .filter((outcome) => quota.scope === 'global' || outcome.userIndex === userIndex)
              .flatMap(({ amounts }) => amounts)
              .reduce((sum, amount) => sum + (quota.sumArgument ? amount : 1), 0);

          for (const { userIndex, amounts, isConfirmed, isApproved, view } of outcomes) {
            expect(amounts).toEqual(view.state === 'succeeded' ? [view.args.amount] : []);
            for (const amount of amounts) expect(isApproved || amount < (isConfirmed ? 50 : 25)).toBe(true);
            for (const quota of quotas) {
              const limitedOutcomes = outcomes.filter(
                (other) => quota.onExceeded === 'deny' || !other.isApproved,
              );
              expect(sumUsage(quota, userIndex, limitedOutcomes)).toBeLessThanOrEqual(quota.max);
            }
            // No call is refused for a total that the target did not receive.
            const { exceededQuota } = view;
            if (exceededQuota)
              expect(Number(exceededQuota.used)).toBeLessThanOrEqual(
                sumUsage(exceededQuota, userIndex, outcomes),
              );
            totals.started += amounts.length;
            totals.edited += Number(!!view.proposedArgs);
            totals.overQuota += Number(!!exceededQuota);
          }
        },
      ),
      { seed: 14, numRuns: 12, endOnFailure: true },
    );
    expect(Math.min(...Object.values(totals))).toBeGreaterThan(0);
  },
);

test('replies that claim several tools in opposite orders neither deadlock nor pass a quota', async () => {
  const { admin, model, backend, servers, createHttpTool } = await startRace();
  const quotas = [{ scope: 'global', windowMinutes: 60, max: 5, onExceeded: 'staff' }];
  const toolNames = ['first', 'second', 'third'];
  for (const name of toolNames)
    await admin.put(`/tools/${name}`, { ...createHttpTool(`${backend.url}/${name}`), mode: 'auto', quotas });
  await servers[0].services.quotas.maintainCharges();

  // The replies arrive together. Past a quota, their transactions also lock the staff queue's counters.
  const visitorCount = 12;
  const { promise: allRequested, resolve } = Promise.withResolvers<void>();
  for (let index = 0; index < visitorCount; index++)
    model.enqueueReplies(async () => {
      if (index === visitorCount - 1) resolve();
      await allRequested;
      return { calls: (index % 2 ? toolNames.toReversed() : toolNames).map((name) => ({ name, args: {} })) };
    });
  await Promise.all(
    Array.from({ length: visitorCount }, async (_, index) => {
      const identity = await signToken({ sub: `user_${index}` });
      const visitor = createVisitor(servers[index % 2].url, { identity });
      await visitor.connect();
      await visitor.send('Post three times');
      await visitor.waitForReply('Done.').finally(visitor.disconnect);
    }),
  );

  for (const name of toolNames)
    expect(backend.received.filter(({ url }) => url === `/${name}`)).toHaveLength(5);
  expect((await admin.get('/calls?state=awaiting_staff')).items).toHaveLength(3 * (visitorCount - 5));
  expect(servers.flatMap(({ logs }) => logs).filter((line) => line.includes('deadlock'))).toEqual([]);
});
