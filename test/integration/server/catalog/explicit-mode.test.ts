import type { Kysely } from 'kysely';
import { expect, test } from 'vitest';
import { applyCatalogFile } from '../../../../server/features/catalog-file/apply.ts';
import { parseCatalogFile } from '../../../../server/features/catalog-file/parse.ts';
import { createDraft } from '../../../../server/catalog/draft.ts';
import { up as migrateModePermissions } from '../../../../server/platform/database/migrations/008-mode-permission.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { storeUncheckedTool } from '../../../support/stored-tools.ts';
import { startWithApi } from '../../../support/tools.ts';
import { waitUntil } from '../../../support/wait.ts';

test.each([
  ['write', 'auto', 'financial', null],
  ['write', 'auto', 'delete', null],
  ['read', 'auto', 'write', null],
  ['write', 'visitor', 'admin', null],
  ['write', 'staff', 'delete', 'staff'],
  ['write', 'never', 'financial', 'never'],
  ['financial', 'auto', 'write', 'auto'],
])(
  'a %s tool with mode %s that is changed to %s gets mode %s',
  async (before, mode, permission, expectedMode) => {
    const { admin, saveTool, server } = await startWithApi();
    for (const name of ['patched', 'replaced', 'applied']) await saveTool(name, { permission: before, mode });
    const draft = createDraft(server.services.catalog.current);
    applyCatalogFile(
      draft,
      server.services,
      parseCatalogFile(`tools: { applied: { permission: ${permission} } }`),
      {},
    );
    const tools = [
      await admin.patch('/tools/patched', { permission }),
      await admin.put('/tools/replaced', { ...(await admin.get('/tools/replaced')), permission }),
      draft.current.tools.get('applied'),
    ];
    expect(tools.map((tool) => tool.mode)).toEqual([expectedMode, expectedMode, expectedMode]);
  },
);

test('a mode that is given with the permission is kept, and a catalog file gets a note that it is weaker', async () => {
  const { admin, saveTool, server } = await startWithApi();
  await saveTool('refund');
  const file = parseCatalogFile('tools: { refund: { permission: financial, mode: auto } }');
  const { notes } = applyCatalogFile(createDraft(server.services.catalog.current), server.services, file, {});
  expect(notes).toEqual([expect.stringContaining('the weaker mode auto')]);
  expect((await admin.patch('/tools/refund', { permission: 'financial', mode: 'auto' })).mode).toBe('auto');
});

test('toggling confirmation twice restores the default mode of the permission', async () => {
  const { admin, saveTool } = await startWithApi();
  await saveTool('read', { permission: 'read', mode: null });
  await saveTool('write', { mode: null });
  const applyAction = async (action: string) => {
    await admin.post('/bulk', { names: ['read', 'write'], action });
    return (await admin.get('/tools')).items.map(({ mode }: any) => mode);
  };
  expect(await applyAction('require_confirmation')).toEqual(['visitor', null]);
  expect(await applyAction('remove_confirmation')).toEqual([null, 'auto']);
  expect(await applyAction('require_confirmation')).toEqual(['visitor', null]);
});

test('an automatic ability goes to staff once its page makes it financial, until the owner chooses again', async () => {
  const { admin, visit } = await startWithApi();
  const visitor = await visit();
  async function registerAbility(permission: string) {
    visitor.state.page.abilities = [createAbility('pay', { permission })];
    await visitor.sendCommand('page');
    await waitUntil(
      async () => (await admin.request('GET', '/tools/pay')).body.seen?.permission === permission,
    );
  }
  await registerAbility('write');
  await admin.post('/bulk', { names: ['pay'], action: 'remove_confirmation' });
  expect((await visitor.run('pay')).state).toBe('ready');

  await registerAbility('financial');
  expect(await admin.get('/tools/pay')).toMatchObject({ mode: null, effectiveMode: 'staff' });
  expect((await admin.post('/explain', {})).items).toMatchObject([{ decision: 'staff' }]);
  expect((await visitor.run('pay')).state).toBe('awaiting_staff');

  await admin.patch('/tools/pay', { mode: 'auto' });
  expect((await visitor.run('pay')).state).toBe('ready');
});

test('a mode that release 0.1.0 stored is migrated, and is then dropped when the permission is raised', async () => {
  const { server, admin, visit } = await startWithApi();
  const runWithPermission = async (target, permission: string) =>
    (await (await target({ abilities: [createAbility('pay', { permission })] })).run('pay')).state;
  await runWithPermission(visit, 'write');
  await waitUntil(async () => (await admin.request('GET', '/tools/pay')).status === 200);
  await storeUncheckedTool(server, 'pay', { kind: 'ability', mode: 'auto', declared: false });
  await migrateModePermissions(server.services.store.db as unknown as Kysely<unknown>);
  await server.stop();

  const upgraded = await startAssistant({ dataDir: server.dataDir, env: server.env });
  expect(await runWithPermission(upgraded.visit, 'write')).toBe('ready');
  expect(await runWithPermission(upgraded.visit, 'financial')).toBe('awaiting_staff');
});
