import { Hono, type Context } from 'hono';
import { MAX_COMMAND_VALUES } from '../../../protocol/limits.ts';
import { commandSchemas, type Command, type CommandName } from '../../../protocol/wire/commands.ts';
import { readCall } from '../../conversations/call-repository.ts';
import type { IdentityVerifier } from '../../conversations/visitors/identity.ts';
import { bindVisitorIdentity, type Caller } from '../../conversations/visitors/visitors.ts';
import { rejectCommandFromBeforeRestore } from '../../features/restore/repeated-commands.ts';
import type { BrowserTests } from '../../features/tool-tests/browser-tests.ts';
import { computeDigest } from '../../platform/digest.ts';
import { ApiError, createNotFoundError, parseInput } from '../../platform/errors.ts';
import { parseJsonBody, type NodeEnv } from '../../platform/http/requests.ts';
import type { CommandBodyReader } from '../../platform/limits/command-body.ts';
import { BYTES_PER_POINT, START_WORK_POINTS } from '../../platform/limits/pacer.ts';
import type { DiscoveryLog } from '../../tools/discovery/discovery-log.ts';
import { isAllowedOrigin, isOrigin } from '../http/origins.ts';
import { decideMcpCall } from '../mcp/widget-confirmation.ts';
import { createCallHandlers, type CallCommandDependencies } from './call-commands.ts';
import { createChatHandlers, type ChatCommandDependencies } from './chat-commands.ts';
import type { CommandHandlers } from './command-handlers.ts';
import { openEventStream, type EventStreamDependencies } from './events.ts';

interface RouterDependencies extends CommandBodyReader {
  publicUrl: string;
  discoveryLog: DiscoveryLog;
  browserTests: BrowserTests;
  verifyIdentity: IdentityVerifier;
}

export type WidgetApiDependencies = RouterDependencies &
  ChatCommandDependencies &
  CallCommandDependencies &
  EventStreamDependencies;

/** These can start a model request or a call, so they count against the message rate limits. */
const MESSAGE_COMMANDS = new Set<CommandName>(['send', 'run', 'retry']);

/** Creates the widget's API, `/v1`. It uses no cookies, so any origin may read its responses, including errors. */
export function createWidgetRouter(dependencies: WidgetApiDependencies): Hono<NodeEnv> {
  const { store, catalog, discoveryLog, browserTests, rateLimits, background, pacer } = dependencies;
  const { publicUrl, verifyIdentity, getRequester } = dependencies;
  const handlers: CommandHandlers = {
    ...createChatHandlers(dependencies),
    ...createCallHandlers(dependencies),
  };
  const router = new Hono<NodeEnv>();

  async function readBody(context: Context<NodeEnv>, address: string): Promise<unknown> {
    return parseJsonBody(await dependencies.readCommandBody(context, address), MAX_COMMAND_VALUES);
  }

  /** Each edit of a call with a preview can send another request to the owner's API. */
  async function mayStartPreviewRead({ call, args }: Command<'decide'>): Promise<boolean> {
    const preview = args && (await readCall(store.db, call))?.preview;
    return !!preview && preview.source !== 'page';
  }

  async function assertOriginAllowed(origin: string, address: string): Promise<void> {
    // The origin may have been allowed on another server since the last refresh.
    const isAllowed =
      isAllowedOrigin(catalog.current.settings, origin) ||
      isAllowedOrigin((await catalog.refresh()).settings, origin);
    if (isOrigin(origin)) discoveryLog.recordOrigin(origin, isAllowed, getRequester({ address }));
    if (isAllowed) return;
    throw new ApiError(
      403,
      'origin_refused',
      isOrigin(origin)
        ? `The origin ${origin} is not allowed. Allow it at ${publicUrl}/setup, or add it to the allowedOrigins setting.`
        : 'The page must be served over http or https.',
    );
  }

  router.use(async ({ env: { incoming, outgoing }, req }, next) => {
    outgoing.setHeader('access-control-allow-origin', '*');
    const address = rateLimits.getClientAddress(incoming);
    rateLimits.detectUntrustedProxy(incoming);
    await rateLimits.countRequest(address);
    await assertOriginAllowed(req.header('origin') ?? '', address);
    await next();
  });

  router.options('*', (context) =>
    context.body(null, 204, {
      'access-control-allow-headers': 'content-type',
      'access-control-max-age': '7200',
    }),
  );

  for (const step of ['claim', 'settle'] as const)
    router.post(`/tests/${step}`, async (context) => {
      const body = await readBody(context, rateLimits.getClientAddress(context.env.incoming));
      return context.json(await browserTests[step](context.req.header('origin') ?? '', body));
    });

  router.post('/:name', async (context) => {
    const name = context.req.param('name') as CommandName;
    if (!Object.hasOwn(commandSchemas, name)) throw createNotFoundError('Command', name);
    // `settle` is still accepted, since the shutdown is waiting for the results of running calls.
    if (background.isDraining && name !== 'settle')
      throw new ApiError(503, 'unavailable', 'The server is shutting down.');
    const address = rateLimits.getClientAddress(context.env.incoming);
    const command = parseInput(commandSchemas[name], await readBody(context, address));
    const caller: Caller = { visitorId: computeDigest(command.token), address };
    // Signing out must work with an expired JWT.
    const isSignOut = name === 'reset';
    if (!isSignOut && command.identity !== undefined)
      caller.identity = await verifyIdentity(command.identity);
    const requester = getRequester(caller);
    const countsAsMessage = MESSAGE_COMMANDS.has(name);
    await pacer.acquire(requester, countsAsMessage ? START_WORK_POINTS : 1);
    if (!isSignOut) await bindVisitorIdentity(store, caller);
    if (name === 'events')
      return openEventStream(dependencies, context, caller, command as Command<'events'>);
    await rejectCommandFromBeforeRestore(catalog, name, command.ageMs);

    if (countsAsMessage || (name === 'decide' && (await mayStartPreviewRead(command as Command<'decide'>))))
      await rateLimits.countMessage(requester, caller.visitorId);
    if ('page' in command && command.page) discoveryLog.recordPage(command.page, caller, requester);
    try {
      const mcpReply =
        name === 'decide'
          ? await decideMcpCall(dependencies, command as Command<'decide'>, caller)
          : undefined;
      const replyJson = JSON.stringify(mcpReply ?? (await handlers[name](command as never, caller)));
      pacer.charge(requester, replyJson.length / BYTES_PER_POINT);
      return context.body(replyJson, 200, { 'content-type': 'application/json' });
    } catch (error) {
      if (error instanceof ApiError && error.code === 'slow_schema')
        await rateLimits.penalizeAddress(address);
      throw error;
    }
  });

  return router;
}
