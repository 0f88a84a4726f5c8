import { randomBytes } from 'node:crypto';
import { createParser } from 'eventsource-parser';
import { ServerEvent } from '../../protocol/wire/events.ts';
import { replySchemas } from '../../protocol/wire/replies.ts';
import { waitUntil } from './wait.ts';

export const createId = (): string => randomBytes(16).toString('hex');

export type Visitor = ReturnType<typeof createVisitor>;

/** A wire protocol client for one visitor's tab, without a browser. Mutate `state` to change its requests. */
export function createVisitor(url: string, { abilities = [], context = {}, ...stateOverrides }: any = {}) {
  const state = {
    url,
    origin: 'http://127.0.0.1:1',
    token: createId(),
    tab: createId(),
    conversation: createId(),
    /** Sent as X-Forwarded-For, which the server trusts with SYNCANIX_TRUSTED_PROXIES=loopback. */
    address: undefined as string | undefined,
    identity: undefined as string | undefined,
    page: { url: 'http://127.0.0.1:1/', abilities, context },
    ...stateOverrides,
  };
  const view = {
    setup: undefined as any,
    busy: false,
    rev: 0,
    items: new Map<string, any>(),
    events: [] as any[],
    ended: false,
  };
  let streamController: AbortController | undefined;

  const postCommand = (name: string, body: object, signal?: AbortSignal) => {
    const { token, tab, identity, conversation, page } = state;
    return fetch(`${state.url}/v1/${name}`, {
      method: 'POST',
      headers: { origin: state.origin, ...(state.address && { 'x-forwarded-for': state.address }) },
      body: JSON.stringify({ token, tab, identity, conversation, page, ...body }),
      signal,
    });
  };

  /** Resolves to `{ status, body }` for any status. */
  async function sendRequest(name: string, body: object = {}) {
    const response = await postCommand(name, body);
    const text = await response.text();
    return { status: response.status, body: name === 'events' && response.ok ? text : JSON.parse(text) };
  }

  /** Resolves to the reply, parsed by its schema. Rejects unless the status is 200. */
  async function sendCommand(name: string, body: object = {}): Promise<any> {
    const reply = await sendRequest(name, body);
    if (reply.status !== 200) throw new Error(`${name}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return (replySchemas as any)[name].parse(reply.body);
  }

  function applyEvent(event: any) {
    view.events.push(event);
    if (event.type === 'setup') view.setup = event;
    if (event.type !== 'sync') return;
    Object.assign(view, { busy: event.busy, rev: event.rev });
    for (const item of event.items) view.items.set(item.id, item);
  }

  const getItems = () => [...view.items.values()].sort((a, b) => a.seq - b.seq);
  const getCalls = () => getItems().filter((item) => item.type === 'call');

  return {
    state,
    view,
    post: postCommand,
    request: sendRequest,
    sendCommand,
    getItems,
    getCalls,
    getMessageTexts: () => getItems().flatMap((item) => (item.type === 'message' ? item.text : [])),

    /** Opens the event stream from the last received revision, and waits for the first `sync` event. */
    async connect() {
      streamController?.abort();
      streamController = new AbortController();
      const response = await postCommand('events', { after: view.rev }, streamController.signal);
      if (!response.ok) throw new Error(`events: ${response.status} ${await response.text()}`);
      const previousEventCount = view.events.length;
      const parser = createParser({ onEvent: ({ data }) => applyEvent(ServerEvent.parse(JSON.parse(data))) });
      view.ended = false;
      // The `catch` handles an aborted stream, so the chain can't reject.
      void response
        .body!.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
        .catch(() => {})
        .then(() => (view.ended = true));
      await waitUntil(() => view.events.slice(previousEventCount).some((event) => event.type === 'sync'));
    },
    disconnect: () => streamController?.abort(),

    send: (text: string) => sendCommand('send', { id: createId(), text }),
    /** Proposes a call as a command, and resolves to it. */
    run: async (tool: string, args: object = {}) =>
      (await sendCommand('run', { id: createId(), tool, args, via: 'command' })).call,
    decide: async (call: { id: string }, answer: string, args?: object) =>
      (await sendCommand('decide', { call: call.id, answer, args })).call,

    /** Claims a call as the page would and, if that is granted, settles it. Resolves to the claim's reply. */
    async perform(
      call: { id: string },
      outcome: object = { state: 'succeeded', result: '"ok"' },
      { confirm = false } = {},
    ) {
      const claimant = createId();
      const claim = await sendCommand(confirm ? 'decide' : 'claim', {
        call: call.id,
        claimant,
        answer: 'confirm',
      });
      if (claim.granted) await sendCommand('settle', { call: call.id, claimant, outcome });
      return claim;
    },

    /** The `waitFor` methods read the event stream, so call `connect` first. */
    waitForCall: (expectedState: string, id?: string) =>
      waitUntil(() => getCalls().find((call) => call.state === expectedState && (!id || call.id === id))),
    waitForReply: (text: string) =>
      waitUntil(
        () => !view.busy && getItems().find((item) => item.role === 'assistant' && item.text === text),
      ),
    waitForNotice: (code: string) => waitUntil(() => getItems().find((item) => item.code === code)),
  };
}
