import { createScopedEffect } from '../platform/effects.ts';
import { sleep } from '../platform/timeouts.ts';
import type { ServerClient } from '../state/server-client.ts';
import type { Transcript } from '../state/transcript.ts';
import type { Registry } from './registry.ts';

interface PageReporterDependencies {
  client: ServerClient;
  registry: Registry;
  transcript: Transcript;
  lifetimeSignal: AbortSignal;
}

/** Changes within this time, such as the registrations of one render, go in one command. */
const BATCH_DELAY_MS = 30;

/** Sends the page's abilities, context and URL to the server when they change, while `isEnabled` is true. */
export function reportPageChanges(
  { client, registry, transcript, lifetimeSignal }: PageReporterDependencies,
  isEnabled: () => boolean,
): void {
  let lastBodyJson = '';
  let isScheduled = false;

  async function scheduleReport(): Promise<void> {
    if (isScheduled) return;
    isScheduled = true;
    await sleep(BATCH_DELAY_MS, lifetimeSignal);
    isScheduled = false;
    const body = { conversation: transcript.conversation.value, page: registry.getPage() };
    const bodyJson = JSON.stringify(body);
    if (!body.conversation || bodyJson === lastBodyJson) return;
    lastBodyJson = bodyJson;
    const { error } = await client.sendCommand('page', body);
    if (error) lastBodyJson = '';
  }

  createScopedEffect(lifetimeSignal, () => {
    // Reading these subscribes the effect to them. `abilities` also changes with the context.
    const inputs = [registry.abilities.value, transcript.conversation.value, client.setup.value];
    if (isEnabled() && inputs.every(Boolean)) scheduleReport().catch(console.error);
  });
}
