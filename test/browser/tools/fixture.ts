import { isOpenState } from '../../../protocol/calls.ts';
import { test as base, expect, type HostPage } from '../../support/browser.ts';
import { startBackend } from '../../support/http.ts';
import { createToolCallReply } from '../../support/model.ts';

interface ToolDriver {
  /** Opens the chat on a page that has signed its visitor in with a cookie. */
  openChat(page?: HostPage): Promise<void>;
  /** Makes the model call a tool, and returns the ledger's call once the model has its result. */
  callTool(name: string, args?: object, duringCall?: () => Promise<void>): Promise<any>;
  /** Saves an HTTP tool that needs no confirmation, and calls it. */
  callHttpTool(method: string, url: string, overrides?: object): Promise<any>;
  /** A server on another loopback origin, which allows the site by CORS. */
  startCrossOriginApi: typeof startBackend;
}

export const COOKIE = 'session=ada';

export const test = base.extend<{ tools: ToolDriver }>({
  async tools({ page, site, chat, model, server }, use) {
    const backends: { close(): unknown }[] = [];
    let turnCount = 0;
    const tools: ToolDriver = {
      async openChat(hostPage) {
        await page.goto(
          site.servePage({
            ...hostPage,
            headers: { 'set-cookie': `${COOKIE}; HttpOnly`, ...hostPage?.headers },
          }),
        );
        await chat.open();
      },
      async callTool(name, args, duringCall) {
        const reply = `Turn ${++turnCount} is over.`;
        model.enqueueReplies(createToolCallReply(name, args), reply);
        await chat.say('Go');
        await duringCall?.();
        await expect(chat.log.getByText(reply)).toBeVisible();
        const [latestCall] = (await server.admin.get('/calls')).items;
        expect([latestCall.tool, isOpenState(latestCall.state)]).toEqual([name, false]);
        return latestCall;
      },
      async callHttpTool(method, url, overrides) {
        await server.admin.put('/tools/trial', {
          kind: 'http',
          description: 'A tool.',
          mode: 'auto',
          runsOn: 'browser',
          request: { method, url },
          ...overrides,
        });
        return tools.callTool('trial');
      },
      async startCrossOriginApi(handleRequest) {
        const backend = await startBackend((request, response) => {
          response.setHeader('access-control-allow-origin', site.url);
          response.setHeader('access-control-allow-credentials', 'true');
          response.setHeader(
            'access-control-allow-headers',
            request.headers['access-control-request-headers'] ?? '',
          );
          return request.method === 'OPTIONS'
            ? response.writeHead(204).end()
            : handleRequest(request, response);
        });
        backends.push(backend);
        return backend;
      },
    };
    await use(tools);
    await Promise.all(backends.map((backend) => backend.close()));
  },
});
