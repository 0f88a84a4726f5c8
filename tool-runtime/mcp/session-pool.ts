import type { McpSession } from './session.ts';

const IDLE_TIMEOUT_MS = 300_000;
const MAX_IDLE_SESSIONS = 500;

/** Idle MCP sessions by key. A session is removed while in use, so it serves one call at a time. */
export interface McpSessionPool {
  /** Removes and returns the idle session for `key`, if any. */
  acquire(key: string): McpSession | undefined;
  /** Adds `session` to the pool, or closes it if it can't be reused or `key` already has one. */
  release(key: string, session: McpSession): void;
}

/** Closes every idle session when `lifetimeSignal` aborts. */
export function createMcpSessionPool(lifetimeSignal?: AbortSignal): McpSessionPool {
  const idleEntries = new Map<string, { session: McpSession; timer: ReturnType<typeof setTimeout> }>();

  function acquireSession(key: string) {
    const entry = idleEntries.get(key);
    clearTimeout(entry?.timer);
    idleEntries.delete(key);
    return entry?.session;
  }

  /** Nothing waits for an idle session to close, and a failure to close one has no consequence. */
  function closeSession(session: McpSession | undefined) {
    session?.close().catch(() => {});
  }

  const evictSession = (key: string) => closeSession(acquireSession(key));
  lifetimeSignal?.addEventListener('abort', () => idleEntries.forEach((_, key) => evictSession(key)));

  return {
    acquire: acquireSession,
    release(key, session) {
      if (!session.isReusable || lifetimeSignal?.aborted || idleEntries.has(key))
        return closeSession(session);
      const [oldestKey] = idleEntries.keys();
      if (oldestKey && idleEntries.size >= MAX_IDLE_SESSIONS) evictSession(oldestKey);
      idleEntries.set(key, { session, timer: setTimeout(evictSession, IDLE_TIMEOUT_MS, key) });
    },
  };
}
