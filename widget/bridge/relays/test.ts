import type { RequestTrace } from '../../../tool-runtime/relay/channel.ts';
import type { PageRpc, PageInfo } from '../contract.ts';
import { relayCall } from './relay.ts';

const REQUEST_TIMEOUT_MS = 15_000;

/**
 * Claims the owner's test that `secret` identifies, relays its request, and reports the outcome with the trace.
 * Resolves to whether the server accepted the report.
 */
export async function runToolTest(
  secret: string,
  { server, origin }: PageInfo,
  getSiteHeaders: PageRpc['getHeaders'],
): Promise<boolean> {
  const postStep = (step: 'claim' | 'settle', body?: object) =>
    fetch(`${server}v1/tests/${step}`, {
      method: 'POST',
      body: JSON.stringify({ secret, ...body }),
      credentials: 'omit',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });

  const claimResponse = await postStep('claim');
  if (!claimResponse.ok) return false;
  const trace: RequestTrace = { request: null, response: null };
  const startedAt = Date.now();
  const dependencies = { origin, getSiteHeaders, isStillAllowed: async () => true };
  const outcome = await relayCall(await claimResponse.json(), dependencies, trace);
  const settleResponse = await postStep('settle', { ...trace, ...outcome, ms: Date.now() - startedAt });
  return settleResponse.ok;
}
