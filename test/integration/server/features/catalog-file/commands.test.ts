import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAbility } from '../../../../support/assistant.ts';
import { createOpenApiDocument } from '../../../../support/openapi-documents.ts';
import { startImporter } from '../../../../support/openapi.ts';
import { runCli } from '../../../../support/process.ts';
import { waitUntil } from '../../../../support/wait.ts';

vi.setConfig({ testTimeout: 120_000 });

const SECRET = 'a-planted-secret-value';
const DOCUMENT = createOpenApiDocument({ '/orders': { get: { operationId: 'orders' } } });

function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'syncanix-file-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

/** Starts a server, and returns functions that run CLI commands on its data directory. */
async function startWithCli() {
  const importer = await startImporter();
  const { dataDir, env } = importer.server;
  const file = join(createTempDirectory(), 'catalog.yaml');
  const runCommand = (...args: string[]) =>
    runCli([...args, '--data', dataDir], { ...env, ASSISTANT_NAME: 'Mia' });
  function applyFile(text: string, ...flags: string[]) {
    writeFileSync(file, text);
    return runCommand('apply', file, ...flags);
  }
  return { ...importer, applyFile, exportFile: async () => (await runCommand('export')).output };
}

test('an export contains no secret, and reproduces the catalog on another installation', async () => {
  const [source, target] = [await startWithCli(), await startWithCli()];
  await source.admin.patch('/settings', { assistant: { name: 'Größe' }, signingSecret: SECRET });
  await source.admin.put('/connections/key', { type: 'bearer', token: SECRET });
  await source.admin.put('/tools/cart.add', { kind: 'ability', rule: { signedIn: true } });
  await source.admin.put('/mcp-servers/stock', { url: 'https://example.com/mcp' });
  const mcp = { kind: 'mcp', description: '', inputSchema: {}, remoteName: 'count', source: 'stock' };
  await source.admin.put('/tools/stock_count', { ...mcp, url: 'https://example.com/mcp' });
  await source.importDocument(DOCUMENT, { connection: 'key' });
  const { secret } = await source.admin.put('/webhooks/ops', { url: source.api.url, enabled: false });

  const text = await source.exportFile();
  for (const secretValue of [SECRET, secret, ...source.server.services.catalog.current.secrets.values()])
    expect(text).not.toContain(secretValue);
  expect(await source.applyFile(text)).toEqual({ code: 0, output: 'Nothing to change.\n' });
  expect((await target.applyFile(text)).output).toMatch(/Line \d+, tools.shop_orders.connection: .*"key"/);

  await target.admin.put('/connections/key', { type: 'bearer', token: 'another' });
  expect((await target.applyFile(text)).output).toContain('webhooks.ops is new. Get a signing secret');
  expect(await target.exportFile()).toBe(text);
  const reimportResult = await target.importDocument(DOCUMENT, { baseUrl: source.api.url });
  expect(reimportResult).toMatchObject({ added: [], changed: [], skipped: [] });
});

test('a dry run prints the changes, and a real run updates an open chat and the audit log', async () => {
  const { admin, applyFile, visit } = await startWithCli();
  await admin.put('/tools/note', { kind: 'ability', mode: 'auto' });
  const visitor = await visit({ abilities: [createAbility('note')] });
  const file = 'settings:\n  assistant: { name: ${ASSISTANT_NAME} }\ntools:\n  note: { enabled: false }';
  const changes = '~ settings (assistant.name: "" -> "Mia")\n~ tools.note (enabled: true -> false)\n';

  expect((await applyFile(file, '--dry-run')).output).toBe(`${changes}Dry run: 2 changes, not saved.\n`);
  expect((await admin.get('/tools/note')).enabled).toBe(true);
  expect((await applyFile(file)).output).toBe(`${changes}Saved 2 changes.\n`);
  await waitUntil(() => JSON.stringify(visitor.view.setup).includes('Mia'));
  expect((await visitor.run('note')).state).toBe('denied');
  expect((await admin.get('/audit?actor=command line&tool=note')).items).toMatchObject([
    { before: { enabled: true }, after: { enabled: false, mode: 'auto' } },
  ]);
});

test('an invalid file changes nothing, and each error has its line and path', async () => {
  const { applyFile, exportFile } = await startWithCli();
  const before = await exportFile();
  const { code, output } = await applyFile(`settings:
  paused: true
  outboundDomains: [example.com]
webhooks:
  ops: { url: 'https://example.org' }
tools:
  fine: { kind: ability }
  ruled:
    kind: ability
    rule:
      and:
        - signedIn: true
        - { claim: plan, op: is, value: pro }
  order:
    kind: http
    description: One order.
    request:
      method: GET
      url: /orders/{id}`);
  expect(code).toBe(1);
  expect(output.match(/Line [^:]+/g)).toEqual([
    'Line 5, webhooks.ops',
    'Line 13, tools.ruled.rule.and[1].op',
    'Line 19, tools.order.request.url',
  ]);
  expect(await exportFile()).toBe(before);
});

test('a file deletes records only with --prune, and clears the kill switch only with --resume', async () => {
  const { admin, applyFile, api } = await startWithCli();
  await admin.patch('/settings', { killSwitch: true });
  await admin.put('/tools/old', { kind: 'ability' });
  await admin.put('/webhooks/ops', { url: api.url, events: ['call.finished'] });
  const file = 'settings: { killSwitch: false }\ntools: {}';
  expect((await applyFile(file)).output).toMatch(/killSwitch stays on.*kept.*old.*Nothing to change/s);

  await applyFile(file, '--prune', '--resume');
  expect((await admin.get('/settings')).killSwitch).toBe(false);
  expect((await admin.get('/tools')).items).toEqual([]);
  expect((await admin.get('/webhooks')).items).toHaveLength(1);
});

test('read-only commands create no database in a nonexistent data directory', async () => {
  const directory = createTempDirectory();
  const [file, dataDirectory] = [join(directory, 'catalog.yaml'), join(directory, 'mistyped')];
  writeFileSync(file, 'tools: { note: { kind: ability } }');
  for (const command of [['export'], ['recover', 'owner@example.com']])
    expect(await runCli([...command, '--data', dataDirectory])).toEqual({
      code: 1,
      output: expect.stringContaining('There is no database'),
    });
  expect((await runCli(['apply', file, '--dry-run', '--data', dataDirectory])).output).toContain(
    '+ tools.note',
  );
  expect(existsSync(dataDirectory)).toBe(false);
});
