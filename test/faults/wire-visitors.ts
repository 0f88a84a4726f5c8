import { setTimeout as sleep } from 'node:timers/promises';
import { isOpenState } from '../../protocol/calls.ts';
import { createMarkAbility } from './abilities.ts';
import { AMOUNTS, LIMITED_TOOLS } from './argument-policy.ts';
import { createVisitor, createId } from '../support/visitor.ts';
import { createSeededRandom } from './seeded-random.ts';
import { retryRequest, type FaultEnvironment } from './environment.ts';

const TOOLS = [
  'page_auto',
  'page_visitor',
  'server_auto',
  'server_visitor',
  'server_staff',
  ...LIMITED_TOOLS,
];
const CALLS_PER_TURN = 5;
const VISITOR_COUNT = 16;
const TURN_TIMEOUT_MS = 120_000;

/** One turn of five calls, driven as the widget's worker would: every command is repeated until it is answered. */
async function runTurn({ seed, record, proxy, admin }: FaultEnvironment, turnIndex: number) {
  const random = createSeededRandom(seed, `turn ${turnIndex}`);
  const visitor = createVisitor(proxy.url, {
    abilities: (['page_auto', 'page_visitor', 'page_limited'] as const).map(createMarkAbility),
  });
  const restoresAtStart = record.faults.restores;
  const hasSpannedRestore = () => record.isRestoring || record.faults.restores > restoresAtStart;
  /** Resolves with `undefined` if a restore invalidated the command, or if policy refused its edited `args`. */
  function sendCommand(name: string, body: Record<string, unknown>) {
    let firstSentAt: number | undefined;
    return retryRequest(() => {
      const ageMs = firstSentAt && Date.now() - firstSentAt;
      firstSentAt ??= Date.now();
      return visitor.sendCommand(name, { ...body, ageMs }).catch((error) => {
        if (body.args && error.message.startsWith('decide: 403 ')) return;
        if (!hasSpannedRestore() || !/^\w+: 40[49] /.test(error.message)) throw error;
      });
    });
  }
  const plan = Array.from({ length: CALLS_PER_TURN }, (_, index) => ({
    tool: random.pickItem(TOOLS),
    mark: `w${turnIndex}x${index}`,
    agree: random.drawBoolean(0.85),
    amount: random.pickItem(AMOUNTS),
    editedAmount: random.drawBoolean(0.8) ? random.pickItem(AMOUNTS) : undefined,
  }));
  /** After a restore, a call that has run can be shown as waiting again. That answer is not what started it. */
  function recordRequestTime(mark: string) {
    if (!record.runs.some((run) => run.mark === mark)) record.requestTimes.set(mark, performance.now());
  }

  async function handleOpenCall({ id, tool, state, ask, args: { mark }, runsOn }) {
    const { agree, editedAmount } = plan.find((planned) => planned.mark === mark)!;
    function executeCall(claimant: string, { args }) {
      record.runs.push({ ...args, at: performance.now() });
      return sendCommand('settle', { call: id, claimant, outcome: { state: 'succeeded' } });
    }

    if (state === 'awaiting_visitor') {
      const answer = agree ? 'confirm' : 'decline';
      record.answers.set(mark, answer);
      recordRequestTime(mark);
      // The widget claims with its confirmation whenever it is free to start the call.
      const claimant = runsOn === 'page' && random.drawBoolean(0.5) ? createId() : undefined;
      const decision = { call: id, answer, claimant };
      const isEdited = agree && editedAmount && LIMITED_TOOLS.includes(tool);
      const editReply =
        isEdited && (await sendCommand('decide', { ...decision, args: { mark, amount: editedAmount } }));
      const { call, granted } = editReply || ((await sendCommand('decide', decision)) ?? {});
      if (['ready', 'running', 'declined'].includes(call?.state))
        record.acknowledged.decisions.set(id, answer);
      if (granted) await executeCall(claimant, call);
    } else if (state === 'awaiting_staff') {
      const answer = agree ? 'approve' : 'reject';
      record.answers.set(mark, answer);
      recordRequestTime(mark);
      const { status, body } = await retryRequest(async () => {
        const reply = await admin.request('POST', `/calls/${id}/${answer}`);
        return reply.status < 500 ? reply : Promise.reject(new Error(reply.text));
      });
      // It may be held, and can be approved once the switch is off again.
      if (status === 409) return false;
      if (status === 200 && body.state !== 'expired') record.acknowledged.decisions.set(id, answer);
    } else if (ask) {
      // Staff approved an ability, which the visitor must now confirm. A hold can make that necessary again.
      await sendCommand('decide', { call: id, answer: 'confirm' });
      return false;
    } else if (state === 'ready' && runsOn === 'page') {
      const sentAt = performance.now();
      // Two claimants race, as a duplicated tab's would, and each runs the handler if its claim is granted.
      const claimResults = await Promise.all(
        [createId(), createId()].slice(0, random.drawBoolean(0.2) ? 2 : 1).map(async (claimant) => {
          const claim = await sendCommand('claim', { call: id, claimant });
          if (!claim?.granted) return false;
          record.requestTimes.set(mark, sentAt);
          return executeCall(claimant, claim.call);
        }),
      );
      return claimResults.some(Boolean);
    }
    return true;
  }

  await retryRequest(visitor.connect);
  const id = createId();
  plan.forEach(({ mark }) => recordRequestTime(mark));
  const text = plan.map(({ tool, mark, amount }) => `${tool}:${mark}:${amount}`).join(' ');
  if (await sendCommand('send', { id, text }))
    record.acknowledged.messages.push({ conversation: visitor.state.conversation, id });

  const handled = new Set<string>();
  let restoresSeen = restoresAtStart;
  for (const deadline = Date.now() + TURN_TIMEOUT_MS; ; await sleep(20)) {
    if (Date.now() > deadline)
      throw new Error(
        `A turn never ended: ${JSON.stringify({ ...visitor.view, events: undefined, items: visitor.getItems() })}`,
      );
    if (restoresSeen < record.faults.restores) {
      // The page is reloaded, and whatever is open is answered again.
      restoresSeen = record.faults.restores;
      visitor.disconnect();
      Object.assign(visitor.view, { rev: 0, items: new Map(), ended: true });
      handled.clear();
    }
    if (visitor.view.ended) await retryRequest(visitor.connect);
    const openCalls = visitor.getCalls().filter(({ state }) => isOpenState(state));
    if (
      !openCalls.length &&
      !visitor.view.busy &&
      (visitor.getItems().length > 1 || restoresSeen > restoresAtStart)
    )
      break;
    for (const call of openCalls) {
      const key = `${call.id} ${call.state}`;
      if (handled.has(key) || call.held) continue;
      if (!(await handleOpenCall(call))) break;
      handled.add(key);
    }
  }
  visitor.disconnect();
  // Denied turns end at once, so without this delay a pause would use up most of a short run's calls.
  if (visitor.getCalls().some(({ reason }) => reason === 'paused')) await sleep(2_000);
  return visitor.getCalls().length;
}

/** Runs turns until the ledger holds `targetCallCount` calls. */
export async function runWireVisitors(environment: FaultEnvironment, targetCallCount: number) {
  let [turnCount, callCount] = [0, 0];
  const runVisitor = async () => {
    while (callCount < targetCallCount && turnCount < targetCallCount) {
      callCount += CALLS_PER_TURN;
      const missing = CALLS_PER_TURN - (await runTurn(environment, turnCount++));
      callCount -= missing;
    }
  };
  await Promise.all(Array.from({ length: VISITOR_COUNT }, runVisitor));
}
