import { untracked, type ReadonlySignal } from '@preact/signals';
import { MAX_COMMAND_BYTES } from '../../protocol/limits.ts';
import { limitBrowserOutcome } from '../../protocol/results/limit-outcome.ts';
import type { CallItem } from '../../protocol/wire/events.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { onAbort } from '../platform/timeouts.ts';
import type { ServerClient } from '../state/server-client.ts';
import type { Session } from '../state/session.ts';
import type { CallResult } from './handler.ts';
import { waitForRender } from './navigation.ts';
import type { Registry } from './registry.ts';
import type { UndoStore } from './undo-store.ts';

/** Browsers send at most 64 KiB of beacons at once. */
const MAX_BEACON_BYTES = 64_000;
/** For a command's credentials and an outcome's facts. */
const ENVELOPE_BYTES = 24_000;
const MIN_RESULT_BYTES = 1_000;

interface ResultReporterDependencies {
  session: Pick<Session, 'claims'>;
  client: ServerClient;
  registry: Registry;
  undoStore: UndoStore;
  isNavigating: ReadonlySignal<boolean>;
  lifetimeSignal: AbortSignal;
}

/** Sends a claimed call's result to the server. Does nothing once the scope has ended. */
export type ReportResult = (call: CallItem, claimant: string, result: CallResult) => Promise<void>;

/** A result stays in `session.claims` until the server has answered, so it survives the loss of the worker or the page. */
export function createResultReporter(dependencies: ResultReporterDependencies): ReportResult {
  const { session, client, registry, undoStore, isNavigating, lifetimeSignal } = dependencies;

  async function settleClaim(callId: string, isLeaving?: boolean): Promise<void> {
    const claim = session.claims[callId];
    if (!claim) return;
    const page = registry.getPage();
    // A page with many abilities takes much of the command.
    const freeBytes = MAX_COMMAND_BYTES - ENVELOPE_BYTES - new Blob([JSON.stringify(page)]).size;
    const outcome = limitBrowserOutcome(claim.outcome, Math.max(freeBytes, MIN_RESULT_BYTES));
    const body = { call: callId, claimant: claim.claimant, outcome, leaving: isLeaving, page };
    const { error } = await client.sendCommand('settle', body);
    if (error?.code === 'worker_failed') claim.orphaned = true;
    // A late result may have replaced `claim` meanwhile.
    else if (session.claims[callId] === claim) delete session.claims[callId];
  }

  // Each new worker sends the results that an earlier worker or page could not.
  createScopedEffect(lifetimeSignal, () => {
    if (!client.bindCount.value) return;
    for (const [callId, { orphaned }] of Object.entries(session.claims)) {
      if (orphaned) untracked(() => settleClaim(callId)).catch(console.error);
    }
  });

  // The worker ends with the page, and the tab's next page may belong to another site.
  onAbort(lifetimeSignal, () => {
    // A beacon's size is limited, and the server needs only the URL of a page that is unloading.
    const page = { url: registry.getPage().url, abilities: [] };
    for (const [callId, claim] of Object.entries(session.claims)) {
      claim.orphaned = true;
      const outcome = limitBrowserOutcome(claim.outcome, MAX_BEACON_BYTES - ENVELOPE_BYTES);
      client.sendBeacon('settle', { call: callId, claimant: claim.claimant, outcome, leaving: true, page });
    }
  });

  return async function reportResult(call, claimant, { outcome, undoInput }) {
    if (lifetimeSignal.aborted) return;
    // Recorded before the first `await`: if the handler started a navigation, this page may run no further task.
    session.claims[call.id] = { claimant, outcome };
    if (undoInput && registry.getAction(call.tool)?.undo) undoStore.saveUndoInput(call, undoInput);
    if (call.runsOn === 'page') await waitForRender(lifetimeSignal);
    await settleClaim(call.id, isNavigating.value);
  };
}
