import { batch, signal, type ReadonlySignal } from '@preact/signals';
import type { Failure } from '../../protocol/wire/replies.ts';
import { WORKER_FAILED, type Bridge } from '../bridge/bridge.ts';
import type {
  Result,
  Credentials,
  PageIdentity,
  Resolution,
  ResolutionStatus,
  Visitor,
} from '../bridge/contract.ts';
import { onAbort } from '../platform/timeouts.ts';
import type { ScopeHost } from './scope-host.ts';
import { createSession, resetSession, type Session } from './session.ts';
import { requestCredentials } from './token-provider.ts';

const STALE_PAGE: Failure = {
  code: 'stale_page',
  message: 'The user has changed since this page was loaded.',
};
/** The token provider named another user, and this request ended the scope. */
export const USER_SWITCHED: Failure = {
  code: 'signed_out',
  message: 'The token provider named another user.',
};
const TOKEN_MISMATCH: Failure = { code: 'identity_changed', message: 'The token is not for this visitor.' };

const MIN_RETRY_DELAY_MS = 500;
const MAX_RETRY_DELAY_MS = 15_000;

interface VisitorBindingDependencies {
  host: ScopeHost;
  session: Session;
  callWorker: Bridge['call'];
  /** A worker has bound to the visitor. A worker that replaces a dead one does so again. */
  onBind(visitor: Visitor, draft: string): void;
  lifetimeSignal: AbortSignal;
}

export interface VisitorBinding {
  /** Why no visitor is bound yet. */
  problem: ReadonlySignal<Failure | undefined>;
  /** Resolves the visitor again, and restarts the scope if they have changed. Never rejects. */
  identify(rejectedSubject?: string): Promise<void>;
  /** Does so only if the last resolution waited for the page to declare its user. */
  identifyIfPending(): void;
  /** Calls the token provider, and returns its token only if it is the bound visitor's. */
  getCredentials(): Promise<Result<Credentials>>;
  /** Resolves once a visitor is bound, or to the reason why none can be. */
  waitUntilBound(): Promise<Failure | undefined>;
}

/** Binds a scope to one visitor for its lifetime. Any other visitor gets a new scope, so no state passes between them. */
export function createVisitorBinding({
  host,
  session,
  callWorker,
  onBind,
  lifetimeSignal,
}: VisitorBindingDependencies): VisitorBinding {
  const { embed, identity } = host;
  const problem = signal<Failure>();
  const waiters = new Set<(failure?: Failure) => void>();
  let boundToken: string | undefined;
  let lastStatus: ResolutionStatus = 'pending';
  let failureCount = 0;
  let retryTimer: ReturnType<typeof setTimeout> | undefined;

  function releaseWaiters(failure?: Failure) {
    for (const release of waiters) release(failure);
    waiters.clear();
  }

  onAbort(lifetimeSignal, () => {
    clearTimeout(retryTimer);
    releaseWaiters(WORKER_FAILED.error);
  });

  function scheduleRetry() {
    if (boundToken || lifetimeSignal.aborted) return;
    clearTimeout(retryTimer);
    const delayMs = Math.min(MIN_RETRY_DELAY_MS * 2 ** failureCount++, MAX_RETRY_DELAY_MS);
    // The token provider is not called while the panel is closed.
    retryTimer = setTimeout(() => (embed.site.open ? identifyVisitor() : scheduleRetry()), delayMs);
  }

  function applyResolution({ status, visitor, isReplacement, binding }: Resolution) {
    lastStatus = status;
    const previousVisitor = session.visitor;
    const isOtherVisitor = !!previousVisitor && previousVisitor.token !== visitor.token;
    if (isOtherVisitor || isReplacement) queueMicrotask(() => embed.emit('reset', undefined));
    // What was typed on a stale page belongs to the visitor who was stored then.
    if (isOtherVisitor && (boundToken || problem.peek() === STALE_PAGE)) {
      host.restart(createSession(session.tab, visitor));
      return;
    }
    if (status === 'stale' && boundToken) {
      host.restart();
      return;
    }

    if (isOtherVisitor) resetSession(session, visitor);
    else
      session.visitor = { ...visitor, conversation: previousVisitor?.conversation ?? visitor.conversation };
    batch(() => {
      if (status === 'stale') problem.value = STALE_PAGE;
      if (!binding) return;
      boundToken = visitor.token;
      problem.value = undefined;
      onBind(session.visitor!, binding.draft);
    });
    if (binding || status === 'stale') releaseWaiters(problem.value);
  }

  /** Resolves to false if the worker failed. */
  async function resolveVisitor(pageIdentity: PageIdentity) {
    const resolution = await callWorker('identify', pageIdentity, session.visitor, boundToken);
    if (lifetimeSignal.aborted) return false;
    if ('error' in resolution) {
      releaseWaiters(resolution.error);
      scheduleRetry();
      return false;
    }
    identity.recordVisitor(resolution.visitor);
    applyResolution(resolution);
    return true;
  }

  async function callTokenProvider(): Promise<Result<Credentials>> {
    const requestedAt = Date.now();
    const credentials = await requestCredentials(embed.site, lifetimeSignal);
    if (credentials.error?.code === 'identity_unavailable')
      return callWorker('diagnoseFailure', credentials.error);
    if (lifetimeSignal.aborted) return WORKER_FAILED;
    if (credentials.error || !identity.recordSubject(credentials.subject, requestedAt)) return credentials;
    // A scope that has just started, as after Back, holds only what the new user has sent.
    if (!boundToken && !problem.peek()) return credentials;
    host.restart();
    return { error: USER_SWITCHED };
  }

  async function identifyVisitor(rejectedSubject?: string) {
    const rejection =
      boundToken && rejectedSubject !== undefined
        ? { token: boundToken, subject: rejectedSubject }
        : undefined;
    // The user key goes first, so that a slow token provider does not delay a sign-out.
    const [isWorkerAlive, { error }] = await Promise.all([
      resolveVisitor({ ...identity.getIdentity(false), rejection }),
      callTokenProvider(),
    ]);
    if (!isWorkerAlive || lifetimeSignal.aborted) return;
    if (!error) {
      await resolveVisitor(identity.getIdentity(true));
    } else if (!boundToken) {
      // A single failure is retried without a notice.
      const isFinal = error.code === 'invalid_token';
      if (failureCount || isFinal) problem.value = error;
      if (isFinal) releaseWaiters(error);
      scheduleRetry();
    }
  }

  return {
    problem,
    identify: identifyVisitor,
    identifyIfPending() {
      if (lastStatus === 'pending') void identifyVisitor();
    },
    async getCredentials() {
      const credentials = await callTokenProvider();
      const isOwnToken = () =>
        (session.visitor?.subject ?? '') === credentials.subject && !lifetimeSignal.aborted;
      if (credentials.error || isOwnToken()) return credentials;
      await resolveVisitor(identity.getIdentity(true));
      return isOwnToken() ? credentials : { error: TOKEN_MISMATCH };
    },
    async waitUntilBound() {
      if (lifetimeSignal.aborted) return WORKER_FAILED.error;
      if (boundToken) return undefined;
      if (problem.peek()) void identifyVisitor();
      return new Promise((release) => waiters.add(release));
    },
  };
}
