// The composition root: the only module that constructs services, and the only type that lists them all.
import { createCommandMode, type CommandMode } from '../assistant/command-mode/command-mode.ts';
import { createSemanticSearch, type SemanticSearch } from '../assistant/embeddings/semantic-search.ts';
import { createModelRegistry, type ModelRegistry } from '../assistant/providers/models.ts';
import { REPLY_DEADLINE_MS } from '../assistant/providers/stream-reply.ts';
import { createTurnScheduler, type Timing, type TurnScheduler } from '../assistant/turn-scheduler.ts';
import { createLedger, type Ledger } from '../conversations/ledger/ledger.ts';
import { createConversations, type Conversations } from '../conversations/conversations.ts';
import { createQuotas, type Quotas } from '../conversations/quotas/quotas.ts';
import { createIdentityVerifier, type IdentityVerifier } from '../conversations/visitors/identity.ts';
import { mcpOAuthSource } from '../features/mcp-oauth/token-source.ts';
import { createSignInService, type SignInService } from '../features/team/sign-in.ts';
import { createBrowserTests, type BrowserTests } from '../features/tool-tests/browser-tests.ts';
import { createWebhookSender, type WebhookSender } from '../features/webhooks/sender.ts';
import { createBackground, type Background } from '../platform/background/background.ts';
import { createEventStreams, type EventStreams } from '../platform/http/event-streams.ts';
import { createLimits, type Limits } from '../platform/limits/limits.ts';
import { createTokenUsage, type TokenUsage } from '../platform/limits/token-usage.ts';
import { createMetrics, type Metrics } from '../platform/metrics.ts';
import { createOutbound, type Outbound } from '../platform/outbound/outbound.ts';
import { clientCredentialsSource } from '../tools/credentials/client-credentials.ts';
import { createCredentialProvider, type CredentialProvider } from '../tools/credentials/provider.ts';
import { createDiscoveryLog, type DiscoveryLog } from '../tools/discovery/discovery-log.ts';
import { createChannelFactory, type ChannelFactory } from '../tools/executors/channels.ts';
import { createHttpExecutor } from '../tools/executors/http.ts';
import { createMcpExecutor } from '../tools/executors/mcp.ts';
import type { RemoteExecutors } from '../tools/executors/remote-executor.ts';
import { createToolResolver, type ToolResolver } from '../tools/resolver.ts';
import { createToolSearch, type ToolSearch } from '../tools/search/tool-search.ts';
import { createBuiltInToolSource } from '../tools/sources/built-in-source.ts';
import { createCatalogToolSource } from '../tools/sources/catalog-source.ts';
import { pageToolSource } from '../tools/sources/page-source.ts';
import { createArgumentChecker } from '../tools/validation/argument-checker.ts';
import type { Core } from './core.ts';

/** Only `app/` and `cli/` import this type. Every other module declares the members that it needs. */
export interface Services extends Omit<Core, typeof Symbol.asyncDispose>, Limits {
  publicUrl: string;
  timing: Timing;

  background: Background;
  metrics: Metrics;
  streams: EventStreams;
  outbound: Outbound;
  usage: TokenUsage;

  credentials: CredentialProvider;
  channels: ChannelFactory;
  executors: RemoteExecutors;
  search: ToolSearch;
  toolResolver: ToolResolver;
  discoveryLog: DiscoveryLog;

  verifyIdentity: IdentityVerifier;
  quotas: Quotas;
  conversations: Conversations;
  ledger: Ledger;

  models: ModelRegistry;
  semanticSearch: SemanticSearch;
  commandMode: CommandMode;
  turns: TurnScheduler;

  signIn: SignInService;
  browserTests: BrowserTests;
  webhooks: WebhookSender;
}

const DEFAULT_TIMING: Timing = {
  leaseMs: 15_000,
  modelIdleTimeoutMs: 240_000,
  modelDeadlineMs: REPLY_DEADLINE_MS,
  streamStallMs: 30_000,
  embeddingTimeoutMs: 1_000,
  embeddingRetryMs: 15_000,
};

/** Constructs the services, from the lowest layer up. It starts no periodic job, so CLI commands use it too. */
export function createServices(
  { dataDir, env, log, store, catalog, vault }: Core,
  options: { publicUrl: string; timing?: Partial<Timing> },
): Services {
  const { publicUrl } = options;
  const timing = { ...DEFAULT_TIMING, ...options.timing };
  const getSettings = () => catalog.current.settings;

  // Platform.
  const background = createBackground(log);
  const metrics = createMetrics(log);
  const streams = createEventStreams({ stallMs: timing.streamStallMs });
  const outbound = createOutbound({ getSettings, privateHosts: env.SYNCANIX_PRIVATE_HOSTS });
  const usage = createTokenUsage(store);
  const limits = createLimits({
    store,
    vault,
    background,
    log,
    getLimits: () => getSettings().limits,
    trustedProxies: env.SYNCANIX_TRUSTED_PROXIES,
  });
  const { pacer, getRequester, tokenBudget, storageBudget } = limits;

  // Tools.
  const credentials = createCredentialProvider({
    store,
    catalog,
    vault,
    background,
    outbound,
    tokenSources: { oauth2: clientCredentialsSource, mcpOAuth: mcpOAuthSource },
  });
  const channels = createChannelFactory({ env, vault, outbound, credentials });
  const executors: RemoteExecutors = {
    http: createHttpExecutor(channels),
    mcp: createMcpExecutor(channels, background.signal),
  };
  const catalogToolSource = createCatalogToolSource(executors);
  const search = createToolSearch(catalogToolSource);
  const toolResolver = createToolResolver({
    catalog: catalogToolSource,
    page: pageToolSource,
    builtIn: createBuiltInToolSource({ search }),
  });
  const discoveryLog = createDiscoveryLog({ store, background, pacer });

  // Conversations.
  const verifyIdentity = createIdentityVerifier({
    catalog,
    env,
    vault,
    fetch: outbound.jwksFetch,
    publicUrl,
  });
  const quotas = createQuotas({ store, catalog });
  const conversations = createConversations({
    store,
    catalog,
    metrics,
    pacer,
    storageBudget,
    getRequester,
    createArgumentCheck: createArgumentChecker(background.signal),
    createQuotaSession: quotas.createSession,
    // Late-bound, since the turn scheduler depends on `conversations`.
    scheduleTurn: (conversation) => turns.scheduleTurn(conversation),
  });
  const ledger = createLedger({
    store,
    catalog,
    pacer,
    storageBudget,
    toolResolver,
    conversations,
    background,
    log,
  });

  // Assistant.
  const models = createModelRegistry({ env, vault, fetch: outbound.providerFetch });
  const semanticSearch = createSemanticSearch({
    store,
    catalog,
    log,
    background,
    usage,
    tokenBudget,
    toolResolver,
    models,
    timing,
  });
  const commandMode = createCommandMode({ toolResolver, search, ledger });
  const turns: TurnScheduler = createTurnScheduler({
    store,
    catalog,
    log,
    background,
    metrics,
    usage,
    tokenBudget,
    toolResolver,
    search,
    semanticSearch,
    conversations,
    ledger,
    models,
    commandMode,
    timing,
  });

  // Features.
  const signIn = createSignInService({ store, vault, log, publicUrl });
  const browserTests = createBrowserTests({ catalog, store, vault });
  const webhooks = createWebhookSender({ store, catalog, vault, background, fetch: outbound.fetch });

  return {
    dataDir,
    env,
    log,
    store,
    catalog,
    vault,
    publicUrl,
    timing,
    background,
    metrics,
    streams,
    outbound,
    usage,
    ...limits,
    credentials,
    channels,
    executors,
    search,
    toolResolver,
    discoveryLog,
    verifyIdentity,
    quotas,
    conversations,
    ledger,
    models,
    semanticSearch,
    commandMode,
    turns,
    signIn,
    browserTests,
    webhooks,
  };
}
