import { computed, signal, type ReadonlySignal } from '@preact/signals';
import type { CommandBody } from '../../protocol/wire/commands.ts';
import type { Setup } from '../../protocol/wire/events.ts';
import type { Failure } from '../../protocol/wire/replies.ts';
import { createBridge, type Bridge } from '../bridge/bridge.ts';
import type {
  ConversationUpdate,
  CommandSender,
  JsonCommandName,
  PageRpc,
  Visitor,
} from '../bridge/contract.ts';
import type { ScopeHost } from './scope-host.ts';
import type { Session } from './session.ts';
import { createVisitorBinding, USER_SWITCHED } from './visitor-binding.ts';

interface ServerClientDependencies {
  host: ScopeHost;
  session: Session;
  /** The first worker has bound to the visitor. `draft` is the stored one. */
  onFirstBind(visitor: Visitor, draft: string): void;
  onUpdate(update: ConversationUpdate): void;
  lifetimeSignal: AbortSignal;
}

/** One visitor's connection to the server, through the worker. No method rejects: failures are returned as data. */
export interface ServerClient {
  /** The assistant's settings and the owner's policy. Undefined until the server has accepted the visitor. */
  setup: ReadonlySignal<Setup | undefined>;
  /** Why the server can't be used now. */
  problem: ReadonlySignal<Failure | undefined>;
  /** Incremented when a worker binds to the visitor. A replacement worker starts with no state. */
  bindCount: ReadonlySignal<number>;
  /** Starts the worker if necessary. Resolves once it has bound to the visitor, or to the reason why it can't. */
  connect(): Promise<Failure | undefined>;
  sendCommand: CommandSender;
  /** Sends a command without the worker and ignores the reply, for a page that is unloading. */
  sendBeacon<N extends JsonCommandName>(name: N, body: CommandBody<N>): void;
  callWorker: Bridge['call'];
  /** The token provider's latest JWT. */
  getLastJwt(): string | undefined;
  /** Resolves the visitor again, after the site's user key or token provider has changed. */
  identify(): Promise<void>;
  /** Does so only if the last resolution waited for the page to declare its user. */
  identifyIfPending(): void;
  /** Skips the backoff of whatever waits for the network or the token provider. */
  wake(): void;
}

export function createServerClient(dependencies: ServerClientDependencies): ServerClient {
  const { host, session, onFirstBind, onUpdate, lifetimeSignal } = dependencies;
  const { site, options } = host.embed;
  const setup = signal<Setup>();
  const connectionProblem = signal<Failure>();
  const bindCount = signal(0);
  let lastJwt: string | undefined;

  const pageRpc: PageRpc = {
    ready: () => ({
      server: options.server,
      origin: location.origin,
      tab: session.tab,
      widgetUrls: host.widgetUrls,
    }),
    onOutdated: host.upgrade,
    identify: (rejectedSubject) => binding.identify(rejectedSubject),
    onRevoked: host.identity.markRevoked,
    onSetup(nextSetup) {
      setup.value = nextSetup;
    },
    onUpdate,
    setProblem(failure) {
      connectionProblem.value = failure;
    },
    async getCredentials() {
      const credentials = await binding.getCredentials();
      if (!credentials.error) lastJwt = credentials.jwt;
      return credentials;
    },
    async getHeaders(request) {
      const { getSiteHeaders } = await import('../bridge/relay-headers.ts');
      return getSiteHeaders(site.headersProvider, request);
    },
  };

  // No promise that is discarded below can reject: the bridge and the binding return their failures.
  const bridge = createBridge(options, pageRpc, () => void binding.identify(), lifetimeSignal);
  const binding = createVisitorBinding({
    host,
    session,
    callWorker: bridge.call,
    onBind(visitor, draft) {
      if (!bindCount.value) onFirstBind(visitor, draft);
      bindCount.value++;
    },
    lifetimeSignal,
  });

  function connectWorker(): Promise<Failure | undefined> {
    void bridge.ensure();
    return binding.waitUntilBound();
  }

  const sendCommand = (async (name, body) => {
    const error = await connectWorker();
    if (error) return { error };
    if (name === 'send') {
      // A user switch terminates the worker, so only the page can detect it and pass the message to the new scope.
      const credentials = await pageRpc.getCredentials();
      if (credentials.error === USER_SWITCHED) return { error: USER_SWITCHED };
      void bridge.call('keepIdentity', credentials.error ? undefined : credentials);
    }
    return bridge.command(name, body);
  }) as CommandSender;

  return {
    setup,
    problem: computed(() => binding.problem.value ?? connectionProblem.value),
    bindCount,
    connect: connectWorker,
    sendCommand,
    sendBeacon(name, body) {
      const envelope = { token: session.visitor?.token, tab: session.tab, identity: lastJwt };
      navigator.sendBeacon(`${options.server}v1/${name}`, JSON.stringify({ ...envelope, ...body }));
    },
    callWorker: bridge.call,
    getLastJwt: () => lastJwt,
    async identify() {
      const wasBound = bindCount.peek() > 0;
      await binding.identify();
      if (wasBound) void bridge.call('reconnect');
    },
    identifyIfPending: binding.identifyIfPending,
    wake() {
      if (binding.problem.peek()) void binding.identify();
      void bridge.call('wake');
    },
  };
}
