// The worker's entry. It uses no DOM, and runs unchanged in the page where workers are forbidden.
import { expose, wrap } from 'comlink';
import type { PageRpc, PageInfo, WorkerRpc, WorkerModule } from '../contract.ts';
import { createCommandClient } from './commands.ts';
import { OFFLINE } from './failures.ts';
import { createConversationStream } from './stream.ts';
import { createTransport } from './transport.ts';
import { createUpgradeMonitor } from './upgrade-monitor.ts';
import { createVisitorStore } from './visitors.ts';

// The promises that are not awaited below report failures as values, and never reject.
function createWorkerRpc(pageInfo: PageInfo, page: PageRpc, lifetimeSignal: AbortSignal): WorkerRpc {
  const { server, origin, widgetUrls } = pageInfo;
  const transport = createTransport(pageInfo, page, lifetimeSignal);
  const upgradeMonitor = createUpgradeMonitor(widgetUrls, () => page.onOutdated(), lifetimeSignal);
  const visitors = createVisitorStore(
    pageInfo,
    {
      onBound({ pendingResults = [] }) {
        for (const result of pendingResults) void sendCommand('settle', result);
      },
      announceVisitor: (visitorKey) => stream.announceVisitor(visitorKey),
      revokeToken: (token) => revokeToken(token),
      onRevoked: () => page.onRevoked(),
    },
    lifetimeSignal,
  );
  const stream = createConversationStream(
    { server, transport, visitors, upgradeMonitor, page },
    lifetimeSignal,
  );
  const { sendCommand, revokeToken } = createCommandClient(
    { transport, visitors, upgradeMonitor, probeConnection: stream.restart },
    lifetimeSignal,
  );
  let watchedConversation = '';

  return {
    ping() {},
    identify: visitors.identify,
    reconnect() {
      transport.cacheCredentials(undefined);
      transport.interruptBackoff();
      stream.restart();
    },
    diagnoseFailure: async (error) => ((await transport.isServerReachable()) ? { error } : OFFLINE),
    watch(conversation, demand) {
      if (conversation && conversation !== watchedConversation)
        void visitors.update(() => ({ conversation }));
      watchedConversation = conversation;
      stream.watch(conversation, demand);
    },
    wake() {
      transport.interruptBackoff();
      stream.wake();
    },
    keepIdentity: transport.cacheCredentials,
    command: sendCommand,
    async relay({ call, claimant }, browserRequest) {
      const relayModule = await import('../relays/relay.ts').catch(() => {});
      if (!relayModule) return { state: 'failed', result: 'Nothing was sent: the widget could not load.' };
      const isStillAllowed = async () =>
        !lifetimeSignal.aborted && !!(await sendCommand('claim', { call, claimant })).granted;
      return relayModule.relayCall(browserRequest, {
        origin,
        getSiteHeaders: page.getHeaders,
        isStillAllowed,
      });
    },
    async test(secret) {
      const { runToolTest } = await import('../relays/test.ts');
      return runToolTest(secret, pageInfo, page.getHeaders);
    },
    saveDraft(text) {
      void visitors.saveDraft(text);
    },
  };
}

export const serve: WorkerModule['serve'] = (port, lifetimeSignal = new AbortController().signal) => {
  const page = wrap(port) as unknown as PageRpc;
  // The page can call as soon as it has received `ready`, before its reply arrives here, so calls wait for that reply.
  const apiPromise = Promise.resolve(page.ready()).then((pageInfo) =>
    createWorkerRpc(pageInfo, page, lifetimeSignal),
  );
  const forwardMethod =
    (method: keyof WorkerRpc) =>
    (...args: unknown[]) =>
      apiPromise.then((api) => (api[method] as (...args: unknown[]) => unknown)(...args));
  expose(new Proxy({}, { get: (_, method) => forwardMethod(method as keyof WorkerRpc) }), port);
};
