import * as z from 'zod/mini';
import type { CommandName } from '../../../protocol/wire/commands.ts';
import { Failure } from '../../../protocol/wire/replies.ts';
import { sleep } from '../../platform/timeouts.ts';
import { warnOnce } from '../../platform/warnings.ts';
import type { Credentials, PageRpc, PageInfo, Result } from '../contract.ts';
import { createFailedResult, isIdentityError, OFFLINE } from './failures.ts';

const PROBE_TIMEOUT_MS = 3_000;
const INITIAL_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 15_000;
/** For an error page from a proxy, which has a status but no error code. */
const CODES_BY_STATUS: Record<number, string> = { 413: 'too_large', 429: 'rate_limited' };

type PostResult = Result<{ response: Response }>;

interface PostOptions {
  /** If false, the token provider is called only when no credentials are cached or the server rejects them. */
  refreshCredentials: boolean;
  /** Called before each request, so that its timeout excludes the time spent in the token provider. */
  createSignal(): AbortSignal;
}

/** HTTP requests to the Syncanix server, with the credentials, backoff and problem state that they share. */
export interface Transport {
  /** Sends one command. Resolves to a 2xx response or a failure, and never rejects. */
  post(name: CommandName, body: object, options: PostOptions): Promise<PostResult>;
  isServerReachable(): Promise<boolean>;
  /** Replaces or clears the cached credentials. */
  cacheCredentials(credentials?: Credentials): void;
  /** Sets the page's connection problem, or clears it. Repeats of one code are ignored. */
  reportProblem(problem?: Failure): void;
  /** Waits `minDelayMs` plus an exponential delay for `failureCount`. */
  backOff(failureCount: number, minDelayMs?: number): Promise<unknown>;
  /** Ends every pending `backOff` early. */
  interruptBackoff(): void;
}

export function createTransport(
  { server, origin, tab }: PageInfo,
  page: Pick<PageRpc, 'getCredentials' | 'identify' | 'setProblem'>,
  lifetimeSignal: AbortSignal,
): Transport {
  let cachedCredentials: Credentials | undefined;
  /** Null before the first report, so that a new worker clears the problem that its predecessor left. */
  let reportedCode: string | undefined | null = null;
  let backoffController = new AbortController();

  async function sendRequest(name: CommandName, body: object, signal: AbortSignal): Promise<PostResult> {
    try {
      const response = await fetch(`${server}v1/${name}`, {
        method: 'POST',
        body: JSON.stringify({ ...body, tab }),
        credentials: 'omit',
        // A sign-out is usually followed by a navigation.
        keepalive: name === 'reset',
        signal,
      });
      if (response.ok) return { response };
      const errorBody = z.safeParse(Failure, await response.json().catch(() => {})).data;
      if (errorBody) return errorBody;
      const code = CODES_BY_STATUS[response.status];
      return code ? createFailedResult(code, `The server answered ${response.status}.`) : OFFLINE;
    } catch {
      return OFFLINE;
    }
  }

  async function postCommand(name: CommandName, body: object, options: PostOptions): Promise<PostResult> {
    if (name === 'reset') return sendRequest(name, body, options.createSignal());
    const reusedCredentials = options.refreshCredentials ? undefined : cachedCredentials;
    const credentials: Result<Credentials> = reusedCredentials ?? (await page.getCredentials());
    cachedCredentials = credentials.error ? undefined : credentials;
    if (credentials.error) return { error: credentials.error };

    const result = await sendRequest(name, { ...body, identity: credentials.jwt }, options.createSignal());
    if (reusedCredentials && result.error && isIdentityError(result.error))
      return postCommand(name, body, { ...options, refreshCredentials: true });
    // If the visitor has changed, the page terminates this worker, so nothing is retried.
    if (result.error?.code === 'identity_changed') await page.identify(credentials.subject);
    return result;
  }

  return {
    post: postCommand,
    isServerReachable: () =>
      fetch(`${server}widget.js`, {
        method: 'HEAD',
        cache: 'no-store',
        credentials: 'omit',
        signal: AbortSignal.any([lifetimeSignal, AbortSignal.timeout(PROBE_TIMEOUT_MS)]),
      }).then(
        () => true,
        () => false,
      ),
    cacheCredentials(credentials) {
      cachedCredentials = credentials;
    },
    reportProblem(problem) {
      if (problem?.code !== reportedCode) page.setProblem(problem);
      reportedCode = problem?.code;
      if (reportedCode === 'origin_refused')
        warnOnce(`The server refuses this site. Add ${origin} to its allowed origins.`);
      if (reportedCode === 'offline' && navigator.onLine)
        warnOnce(`Can't reach ${server}. Check that it is up, and allowed by connect-src.`);
    },
    backOff(failureCount, minDelayMs = 0) {
      // The jitter spreads the reconnections after a server restart.
      const delayMs =
        Math.min(INITIAL_BACKOFF_MS * 2 ** failureCount, MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);
      return sleep(minDelayMs + delayMs, AbortSignal.any([lifetimeSignal, backoffController.signal]));
    },
    interruptBackoff() {
      backoffController.abort();
      backoffController = new AbortController();
    },
  };
}
