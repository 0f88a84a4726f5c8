// Everything that can happen in a conversation between and during model requests, for tests that vary the order.
import type { startAssistant } from './assistant.ts';
import { createToolCallReply, type ScriptedReply } from './model.ts';
import { signToken } from './server.ts';
import { createId, type Visitor } from './visitor.ts';
import { waitUntil } from './wait.ts';

type Assistant = Awaited<ReturnType<typeof startAssistant>>;

const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };

/** `refund` waits for staff once `configureEvents` has run, and `note` for the visitor. */
export const EVENT_ABILITIES = [
  { name: 'look', description: 'Looks.', permission: 'read' },
  { name: 'note', description: 'Notes.', permission: 'write', undo: true, inputSchema },
  { name: 'refund', description: 'Refunds.' },
];

export async function configureEvents({ admin }: Assistant): Promise<void> {
  await admin.put('/tools/refund', { kind: 'ability', permission: 'admin' });
  await admin.patch('/settings', {
    limits: { requestsPerAddressMinute: 1e6, messagesPerAddressMinute: 1e6, messagesPerVisitorMinute: 1e6 },
  });
}

/** Returns the events by name. One that is impossible in the conversation's current state does nothing. */
export function createConversationEvents({ model, admin, server }: Assistant, visitor: Visitor) {
  const { state } = visitor;
  const lateResults: object[] = [];
  let serial = 0;

  async function withCall(callState: string, action: (call: any) => Promise<unknown>): Promise<void> {
    const { items } = await visitor.sendCommand('history', { before: 1e6 });
    const call = items.findLast((item: any) => item.state === callState);
    if (call) await action(call);
  }

  const sendFor = (reply: ScriptedReply) => () => {
    model.enqueueReplies(reply);
    return visitor.send(`Message ${++serial}`);
  };

  const interruptReply = (action: () => Promise<unknown>) => async () => {
    const [started, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    async function* streamText() {
      yield 'Let me ';
      started.resolve();
      await released.promise;
      yield 'see.';
    }
    await sendFor({ text: streamText() })();
    await started.promise;
    await action();
    released.resolve();
  };

  async function changePage(changes: object): Promise<void> {
    state.page = { ...state.page, ...changes };
    await visitor.sendCommand('page');
  }

  /** Confirms and claims `call`, and settles it with `outcome`. */
  async function runCall(call: any, outcome: object, args?: object): Promise<object | undefined> {
    const claim = { call: call.id, claimant: createId() };
    const { body } = await visitor.request('decide', { ...claim, answer: 'confirm', args });
    if (!body.granted) return undefined;
    await visitor.sendCommand('settle', { ...claim, outcome });
    return claim;
  }

  const createSuccess = () => ({ state: 'succeeded', result: `{"serial":${++serial}}` });

  const events = {
    send: sendFor('Hello.'),
    failedReply: sendFor({ status: 400 }),
    truncatedReply: sendFor({ text: 'Once upon', isTruncated: true }),
    autoCall: sendFor(createToolCallReply('look')),
    visitorCall: sendFor({ text: 'Noting.', calls: [{ name: 'note', args: { text: 'a' } }] }),
    staffCall: sendFor(createToolCallReply('refund')),
    parallelCalls: sendFor({ calls: ['note', 'refund', 'unknown_tool'].map((name) => ({ name })) }),
    sendWhileStreaming: interruptReply(() => visitor.send('Also this')),
    stopWhileStreaming: interruptReply(() => visitor.sendCommand('stop')),
    stop: () => visitor.sendCommand('stop'),
    retry: () => visitor.sendCommand('retry'),
    navigate: () => changePage({ url: `http://127.0.0.1:1/${++serial}` }),
    changeContext: () => changePage({ context: { [`key${++serial % 2}`]: serial } }),
    openSecondTab: () => Object.assign(state, { tab: createId(), page: { ...state.page, locale: 'fr' } }),
    signIn: async () => (state.identity ??= await signToken({ sub: state.token })),
    togglePause: async () => admin.patch('/settings', { paused: !(await admin.get('/settings')).paused }),
    directCall: () => visitor.request('run', { id: createId(), tool: 'note', args: {}, via: 'command' }),
    runReadyCall: () => withCall('ready', (call) => runCall(call, createSuccess())),
    confirm: () => withCall('awaiting_visitor', (call) => runCall(call, createSuccess())),
    edit: () => withCall('awaiting_visitor', (call) => runCall(call, createSuccess(), { text: 'b' })),
    decline: () => withCall('awaiting_visitor', (call) => visitor.decide(call, 'decline')),
    loseResult: () =>
      withCall('awaiting_visitor', async (call) => {
        const claim = await runCall(call, { state: 'unknown' });
        if (claim) lateResults.push(claim);
      }),
    async settleLate() {
      for (const claim of lateResults.splice(0))
        await visitor.sendCommand('settle', { ...claim, outcome: createSuccess() });
    },
    approve: () => withCall('awaiting_staff', ({ id }) => admin.request('POST', `/calls/${id}/approve`)),
    reject: () =>
      withCall('awaiting_staff', ({ id }) => admin.request('POST', `/calls/${id}/reject`, { note: 'No' })),
    undo: () => withCall('succeeded', ({ id }) => visitor.request('undo', { call: id })),
  };

  async function isIdle(): Promise<boolean> {
    const row = await server.services.store.db
      .selectFrom('conversations')
      .select('wake_at')
      .where('id', '=', state.conversation)
      .executeTakeFirst();
    return (row?.wake_at ?? null) === null;
  }

  return {
    names: Object.keys(events) as (keyof typeof events)[],
    /** Cancels the waiting calls, whose end would otherwise start a request during another conversation. */
    signOut: () => visitor.sendCommand('reset'),
    /** Resolves when the model has answered whatever the event started. */
    async trigger(name: keyof typeof events): Promise<void> {
      await events[name]();
      if (name === 'togglePause') await server.services.ledger.reevaluateWaitingCalls();
      await waitUntil(isIdle);
    },
  };
}
