// Lets the widget list and confirm a user's MCP calls, if the site has signed in the same user.
import type { Command } from '../../../protocol/wire/commands.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';
import type { Reply } from '../../../protocol/wire/replies.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { selectCalls, readCall } from '../../conversations/call-repository.ts';
import { parseCallRow } from '../../conversations/calls/stored-call.ts';
import type { Call } from '../../conversations/calls/call.ts';
import type { Ledger } from '../../conversations/ledger/ledger.ts';
import { toCallItem } from '../../conversations/calls/views.ts';
import type { Background } from '../../platform/background/background.ts';
import type { Database } from '../../platform/database/engine.ts';
import type { Store } from '../../platform/database/store.ts';
import { BYTES_PER_POINT, type Pacer } from '../../platform/limits/pacer.ts';
import { createConflictError } from '../../platform/errors.ts';
import type { Caller } from '../../conversations/visitors/visitors.ts';
import { createMcpCaller } from '../../conversations/visitors/mcp-callers.ts';
import type { GetRequester } from '../../platform/limits/requesters.ts';
import { applyUserDecision } from './calls.ts';

export interface WidgetConfirmationDependencies {
  store: Store;
  catalog: Catalog;
  ledger: Ledger;
  background: Background;
  pacer: Pacer;
  getRequester: GetRequester;
}

/** Bounds the data sent on each stream. Older calls are listed as these are decided. */
const MAX_LISTED_CALLS = 3;

/** Delay before retrying a reload that the pacer rejected. */
const RELOAD_RETRY_MS = 5_000;

/** Omits every part of the result: it is for the MCP client, whose token may have scopes that the widget's token lacks. */
const toWidgetItem = (call: Call): CallItem => ({
  ...toCallItem({ ...call, result: undefined, resultDetails: undefined }),
  editable: false,
});

/** The newest calls that await confirmation, then those in `listedIds` that no longer do, to show how they ended. */
async function listCalls(db: Database, conversationId: string, listedIds: string[]): Promise<CallItem[]> {
  const waitingRows = await selectCalls(db, conversationId)
    .where('expires_at', 'is not', null)
    .where('state', 'in', ['awaiting_visitor', 'ready'])
    // A `ready` call seldom needs confirmation, so it sorts last and cannot displace the others.
    .orderBy('state')
    .orderBy('seq', 'desc')
    .limit(MAX_LISTED_CALLS)
    .execute();
  const unconfirmedCalls = waitingRows.map(parseCallRow).filter(({ needsConfirmation }) => needsConfirmation);
  const otherIds = listedIds.filter((id) => !unconfirmedCalls.some((call) => call.id === id));
  const otherRows = otherIds.length
    ? await selectCalls(db, conversationId).where('id', 'in', otherIds).execute()
    : [];
  return [...unconfirmedCalls, ...otherRows.map(parseCallRow)].slice(0, MAX_LISTED_CALLS).map(toWidgetItem);
}

export interface McpCallWatcher {
  /** Undefined if there are none. */
  getCalls(): CallItem[] | undefined;
  /** Calls `onChange` after each reload of the calls, until the returned function is called. */
  subscribe(onChange: () => void): () => void;
}

/** Resolves once the caller's calls are loaded. A guest has none. */
export async function watchMcpCalls(
  { store, catalog, background, pacer, getRequester }: WidgetConfirmationDependencies,
  { identity }: Caller,
): Promise<McpCallWatcher> {
  if (!identity) return { getCalls: () => undefined, subscribe: () => () => {} };
  const requester = getRequester({ identity });
  const conversationId = createMcpCaller(identity).visitorId;
  let calls: CallItem[] = [];

  async function loadCalls() {
    const listedIds = calls.map(({ id }) => id);
    calls = catalog.current.settings.mcp.enabled ? await listCalls(store.db, conversationId, listedIds) : [];
    // Three passes: parsed once, then serialized here and for the stream.
    pacer.charge(requester, (3 * JSON.stringify(calls).length) / BYTES_PER_POINT);
  }

  await loadCalls();
  return {
    getCalls: () => (calls.length ? calls : undefined),
    subscribe(onChange) {
      let isSubscribed = true;
      let isQueued = false;
      let reloadChain: Promise<unknown> = Promise.resolve();
      function queueReload() {
        if (isQueued || !isSubscribed) return;
        isQueued = true;
        reloadChain = reloadChain.then(() =>
          background.run('MCP confirmations', async () => {
            // Paced, because each of a user's streams reloads on every change.
            const isAdmitted = await pacer.acquire(requester, 1).then(
              () => true,
              () => false,
            );
            isQueued = false;
            if (!isAdmitted) {
              setTimeout(queueReload, RELOAD_RETRY_MS).unref();
              return;
            }
            await loadCalls();
            if (isSubscribed) onChange();
          }),
        );
      }
      const unsubscribe = store.subscribe(`conversation:${conversationId}`, queueReload);
      // A call may have changed between the first load and the subscription.
      if (catalog.current.settings.mcp.enabled) queueReload();
      return () => {
        isSubscribed = false;
        unsubscribe();
      };
    },
  };
}

/** Handles `decide` if it names an MCP call of the caller's verified user. Otherwise resolves to undefined. */
export async function decideMcpCall(
  { store, catalog, ledger }: WidgetConfirmationDependencies,
  { call: id, answer, args, version }: Command<'decide'>,
  { identity }: Caller,
): Promise<Reply<'decide'> | undefined> {
  if (!identity || !catalog.current.settings.mcp.enabled) return undefined;
  const call = await readCall(store.db, id);
  const mcpCaller = createMcpCaller(identity);
  if (call?.visitorId !== mcpCaller.visitorId) return undefined;
  if (args) throw createConflictError('The arguments of a call from an MCP client can’t be edited.');
  const decidedCall =
    answer === 'missing'
      ? call
      : await applyUserDecision(
          ledger,
          call,
          { isConfirmed: answer === 'confirm', version },
          { identity: mcpCaller.identity },
        );
  return { call: toWidgetItem(decidedCall), granted: false };
}
