// The expected decisions come from the tables in the docs, and share no code with the policy function.
import type { Page } from '@playwright/test';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, startSite, test, createChatDriver, type Site } from '../../support/browser.ts';
import { startBackend } from '../../support/http.ts';
import { connectMcp } from '../../support/mcp-client.ts';
import { signToken, startTestServer, type TestServer } from '../../support/server.ts';
import { createVisitor } from '../../support/visitor.ts';

const KINDS = ['ability', 'browser', 'http', 'mcp'];
const DEFAULT_MODES = {
  read: 'auto',
  sensitive: 'visitor',
  write: 'visitor',
  delete: 'visitor',
  financial: 'staff',
  admin: 'staff',
};
const CLAIMS = { sub: 'customer', plan: 'pro' };
const RULES = {
  none: null,
  met: { claim: 'plan', op: 'eq', value: 'pro' },
  unmet: { scopes: ['admin'] },
  unknown: { not: { context: 'country', op: 'eq', value: 'LT' } },
};
const SWITCHES = {
  'no switch': { settings: { killSwitch: false, paused: false }, blockedKinds: [] as string[] },
  'the kill switch': { settings: { killSwitch: true, paused: false }, blockedKinds: ['ability'] },
  'all tools paused': { settings: { killSwitch: false, paused: true }, blockedKinds: KINDS },
};

const createRows = (permission: string) =>
  KINDS.flatMap((kind) =>
    [null, 'auto', 'visitor', 'staff', 'never'].flatMap((mode) =>
      [true, false].flatMap((enabled) =>
        Object.keys(RULES).map((rule) => ({
          name: `${kind}_${mode}_${enabled}_${rule}`,
          kind,
          mode,
          enabled,
          rule,
          permission,
        })),
      ),
    ),
  );
type Row = ReturnType<typeof createRows>[number];

function getExpectedDecision({ kind, enabled, mode, rule, permission }: Row, blockedKinds: string[]): string {
  const offered =
    enabled && mode !== 'never' && ['none', 'met'].includes(rule) && !blockedKinds.includes(kind);
  return offered ? (mode ?? DEFAULT_MODES[permission]) : 'hidden';
}

const buildTable = (rows: Row[], getCell: (row: Row) => string) =>
  Object.fromEntries(rows.map((row) => [row.name, getCell(row)]));
const DECISION_BY_STATE = {
  denied: 'hidden',
  ready: 'auto',
  running: 'auto',
  succeeded: 'auto',
  awaiting_visitor: 'visitor',
  declined: 'visitor',
  awaiting_staff: 'staff',
};

/** Starts a backend that serves both an HTTP API and MCP. */
function startApi() {
  const mcp = createMcpHandler(() => {
    const server = new McpServer({ name: 'api', version: '1' });
    server.registerTool('act', {}, () => ({ content: [] }));
    return server;
  });
  return startBackend(async ({ url, method, headers, body }, response) => {
    if (url !== '/mcp') return response.end();
    const reply = await mcp.fetch(
      new Request('http://api/mcp', { method, headers: headers as any, body: body || undefined }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
}

function buildToolDefinition({ kind, permission, mode, enabled, rule }: Row, api: string) {
  const governance = { description: 'Acts.', permission, mode, enabled, rule: RULES[rule] };
  if (kind === 'ability') return { kind, ...governance };
  if (kind === 'mcp')
    return { kind, ...governance, url: `${api}/mcp`, remoteName: 'act', inputSchema: { type: 'object' } };
  return {
    kind: 'http',
    ...governance,
    request: { method: 'POST', url: kind === 'browser' ? '/act' : `${api}/act` },
  };
}

async function getServerDecisions(server: TestServer, rows: Row[]) {
  const identity = await signToken(CLAIMS);
  const cells = rows.map(async ({ name, kind }) => {
    const abilities = kind === 'ability' ? [{ name, description: 'Acts.' }] : [];
    const { state } = await createVisitor(server.url, { identity, abilities }).run(name);
    return [name, DECISION_BY_STATE[state] ?? state];
  });
  return Object.fromEntries(await Promise.all(cells));
}

async function getMcpDecisions(server: TestServer, rows: Row[]) {
  const user = await connectMcp(server, CLAIMS, { elicit: () => ({ action: 'decline' }) });
  const listedNames = await user.listToolNames();
  const table = {};
  for (const { name } of rows) {
    const call = await user
      .call(name)
      .catch((error) => ({ state: error.requiredScope ? `needs ${error.requiredScope}` : error.message }));
    if (call.state === 'awaiting_staff') await server.admin.post(`/calls/${call.id}/reject`);
    table[name] =
      `${listedNames.includes(name) ? 'listed' : 'unlisted'}, ${DECISION_BY_STATE[call.state] ?? call.state}`;
  }
  await user.close();
  return table;
}

/** Tests the page's gate alone: a mock server sends the real policy, marks every call `ready` and grants every claim. */
async function getPageDecisions(page: Page, site: Site, server: TestServer, rows: Row[]) {
  const listener = createVisitor(server.url, { identity: await signToken(CLAIMS) });
  await listener.connect();
  listener.disconnect();
  const names = rows.map(({ name }) => name);
  const table = buildTable(rows, () => 'asks first');
  let streamCount = 0;

  await page.context().route('**/v1/*', (route) => {
    const { tab, call: id, outcome } = route.request().postDataJSON();
    const createReadyCall = (tool: string, seq = 1) => ({
      type: 'call',
      id: tool,
      seq,
      tool,
      title: tool,
      description: '',
      runsOn: 'page',
      permission: 'read',
      args: {},
      state: 'ready',
      ask: false,
      editable: false,
      via: 'command',
      tab,
    });
    if (outcome) table[id] = outcome.state === 'succeeded' ? 'auto' : 'hidden';
    const headers = { 'access-control-allow-origin': '*' };
    if (!route.request().url().endsWith('/events'))
      return route.fulfill({ headers, json: { abilities: [], granted: true, call: createReadyCall(id) } });
    streamCount++;
    const events = [
      listener.view.setup,
      { type: 'sync', rev: 1, busy: false, more: 0, items: names.map(createReadyCall) },
    ];
    const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
    return route.fulfill({ headers, contentType: 'text/event-stream', body });
  });
  const script = `for (const name of ${JSON.stringify(names)})
    syncanix.registerAction({ name, description: 'Acts.', permission: 'read', execute() {} });`;
  await page.goto(site.servePage({ script }));
  await createChatDriver(page).launcher.click();
  // When the second event stream opens, the gate has processed the calls of the first.
  await expect.poll(() => streamCount).toBeGreaterThan(1);
  return table;
}

for (const permission of Object.keys(DEFAULT_MODES))
  test(`the server, the page and the MCP surface agree on each "${permission}" tool`, async ({ browser }) => {
    test.slow();
    const api = await startApi();
    const server = await startTestServer({ env: { SYNCANIX_PRIVATE_HOSTS: api.host } });
    const site = await startSite(server.url);
    const rows = createRows(permission);
    const abilities = rows.filter(({ kind }) => kind === 'ability');
    const limits = { messagesPerVisitorMinute: 10_000, messagesPerAddressMinute: 10_000 };
    await server.admin.patch('/settings', {
      mcp: { enabled: true, authorizationServer: 'https://id.example.com' },
      limits,
    });
    await Promise.all(
      rows.map((row) => server.admin.put(`/tools/${row.name}`, buildToolDefinition(row, api.url))),
    );

    for (const [title, { settings, blockedKinds }] of Object.entries(SWITCHES))
      await test.step(title, async () => {
        await server.admin.patch('/settings', settings);
        expect(await getServerDecisions(server, rows)).toEqual(
          buildTable(rows, (row) => getExpectedDecision(row, blockedKinds)),
        );

        const getExpectedMcpCell = (row: Row) => {
          if (!['http', 'mcp'].includes(row.kind)) return expect.stringMatching(/^unlisted, .*no such tool/);
          if (row.rule === 'unmet' && getExpectedDecision({ ...row, rule: 'met' }, blockedKinds) !== 'hidden')
            return 'unlisted, needs admin';
          return getExpectedDecision(row, blockedKinds) === 'hidden'
            ? 'unlisted, hidden'
            : `listed, ${getExpectedDecision(row, blockedKinds)}`;
        };
        expect(await getMcpDecisions(server, rows)).toEqual(buildTable(rows, getExpectedMcpCell));

        const page = await browser.newPage();
        const pageDecisions = await getPageDecisions(page, site, server, abilities);
        await expect
          .poll(() => pageDecisions)
          .toEqual(
            buildTable(abilities, (row) =>
              getExpectedDecision(row, blockedKinds).replace(/visitor|staff/, 'asks first'),
            ),
          );
        await page.close();
      });
    await Promise.all([site.close(), server.close(), api.close()]);
  });
