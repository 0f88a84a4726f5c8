import type { CommandBody } from '../../../protocol/wire/commands.ts';
import { parseReply } from '../../../protocol/wire/parse.ts';
import type { Failure } from '../../../protocol/wire/replies.ts';
import type { CommandSender, JsonCommandName, Result } from '../contract.ts';
import { isTransientError, OFFLINE, UNREADABLE } from './failures.ts';
import type { Transport } from './transport.ts';
import type { UpgradeMonitor } from './upgrade-monitor.ts';
import type { PendingResult } from './visitor-record.ts';
import type { VisitorStore } from './visitors.ts';

const REQUEST_TIMEOUT_MS = 15_000;
const MAX_ATTEMPTS = 3;
/** Retried until the network is back. For any other command, the visitor is waiting for the result. */
const UNLIMITED_RETRY_COMMANDS: JsonCommandName[] = ['send', 'claim', 'settle', 'reset'];
/** These reuse the cached credentials: the turn's, or those that the page passed to `keepIdentity` before `send`. */
const CACHED_CREDENTIAL_COMMANDS: JsonCommandName[] = ['send', 'claim', 'settle', 'page', 'search'];
/** The visitor did not request these, so their failures are not displayed. */
const BACKGROUND_COMMANDS: JsonCommandName[] = ['page', 'reset'];

export interface CommandDependencies {
  transport: Transport;
  visitors: Pick<VisitorStore, 'getToken' | 'update'>;
  upgradeMonitor: Pick<UpgradeMonitor, 'checkParseProblems'>;
  /** Called when a reported problem has no command left whose success would clear it. */
  probeConnection(): void;
}

export interface CommandClient {
  /** Sends a command as the bound visitor, and retries transient failures. Never rejects. */
  sendCommand: CommandSender;
  /** Signs out the visitor that has `token`. Resolves to whether the server acknowledged it. */
  revokeToken(token: string): Promise<boolean>;
}

/** Decides what follows the failure of attempt number `attemptCount` (from 1) of the command `name`. */
export function evaluateFailure(
  name: JsonCommandName,
  error: Failure,
  attemptCount: number,
): { shouldRetry: boolean; shouldReport: boolean } {
  const isLedgerCommand = name === 'claim' || name === 'settle';
  const isRetryable =
    isTransientError(error) ||
    (isLedgerCommand && (error.code === 'rate_limited' || error.code === 'invalid_token'));
  // An outdated widget is replaced only once its commands have ended, and no retry would make the reply readable.
  const hasUnlimitedRetries = UNLIMITED_RETRY_COMMANDS.includes(name) && error !== UNREADABLE.error;
  return {
    shouldRetry: isRetryable && (hasUnlimitedRetries || attemptCount < MAX_ATTEMPTS),
    shouldReport:
      !BACKGROUND_COMMANDS.includes(name) &&
      (error.code === 'invalid_token' || (isRetryable && attemptCount > 1)),
  };
}

/** Read for each command, since a device can change zones while a page stays open. */
function addTimeZone(body: { page?: object }): object {
  const { page } = body;
  return page
    ? { ...body, page: { ...page, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone } }
    : body;
}

export function createCommandClient(
  { transport, visitors, upgradeMonitor, probeConnection }: CommandDependencies,
  lifetimeSignal: AbortSignal,
): CommandClient {
  const createSignal = () => AbortSignal.any([lifetimeSignal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);

  async function sendAttempt(name: JsonCommandName, body: object, isRetry: boolean): Promise<Result<object>> {
    // The user may have changed while a message waited for its retry.
    const refreshCredentials = !CACHED_CREDENTIAL_COMMANDS.includes(name) || (isRetry && name === 'send');
    const { response, error } = await transport.post(name, body, { refreshCredentials, createSignal });
    if (error) return { error };
    const json: unknown = await response.json().catch(() => {});
    if (!json) return OFFLINE;
    const { value, problems } = parseReply(name, json);
    upgradeMonitor.checkParseProblems(problems);
    // A page of history can be requested again, so it fails rather than hide a malformed item.
    return value && !problems.includes('invalid') ? value : UNREADABLE;
  }

  async function sendWithRetries(
    name: JsonCommandName,
    body: object,
    token: string,
  ): Promise<Result<object>> {
    const firstSentAt = Date.now();
    for (let attemptCount = 1; ; attemptCount++) {
      const isRetry = attemptCount > 1;
      // With `ageMs`, a server that was restored from a backup in the meantime rejects the retry.
      const ageMs = isRetry ? Math.max(0, Date.now() - firstSentAt) : undefined;
      const result = await sendAttempt(name, { ...addTimeZone(body), token, ageMs }, isRetry);
      if (!result.error) {
        // The network works, and the events that this command caused can be fetched now.
        transport.interruptBackoff();
        if (name !== 'reset') transport.reportProblem();
        return result;
      }
      const { shouldRetry, shouldReport } = evaluateFailure(name, result.error, attemptCount);
      if (shouldReport) transport.reportProblem(result.error);
      if (!shouldRetry || lifetimeSignal.aborted) {
        if (shouldReport) probeConnection();
        return result;
      }
      await transport.backOff(attemptCount - 1);
      if (lifetimeSignal.aborted) return result;
    }
  }

  /** Stores the outcome until the server has it, so that it survives a closed page and an outage. */
  async function settleCall(body: CommandBody<'settle'>, token: string) {
    const { call, claimant, outcome } = body;
    const omitCall = (results: PendingResult[] = []) => results.filter((result) => result.call !== call);
    // The writes are ordered and never reject, and the request must not wait for storage.
    void visitors.update(({ pendingResults }) => ({
      pendingResults: [...omitCall(pendingResults), { call, claimant, outcome }],
    }));
    const result = await sendWithRetries('settle', body, token);
    if (!lifetimeSignal.aborted)
      void visitors.update(({ pendingResults }) => ({ pendingResults: omitCall(pendingResults) }));
    return result;
  }

  async function sendCommand(name: JsonCommandName, body: object) {
    const token = await visitors.getToken();
    return name === 'settle'
      ? settleCall(body as CommandBody<'settle'>, token)
      : sendWithRetries(name, body, token);
  }

  return {
    sendCommand: sendCommand as CommandSender,
    revokeToken: async (token) => !(await sendWithRetries('reset', {}, token)).error,
  };
}
