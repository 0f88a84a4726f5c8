import { expect, onTestFinished, test, vi } from 'vitest';
import { AuditList } from '../../../../../protocol/admin/audit.ts';
import { Transcript } from '../../../../../protocol/admin/conversations.ts';
import { Statistics } from '../../../../../protocol/admin/statistics.ts';
import { formatCsv } from '../../../../../server/features/audit/formats.ts';
import { recordChanges } from '../../../../../server/catalog/write-changes.ts';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { joinTeam } from '../../../../support/team.ts';
import { waitUntil } from '../../../../support/wait.ts';

const abilities = [
  createAbility('count', { permission: 'read' }),
  createAbility('refund', { permission: 'financial' }),
];

test('the audit log merges calls and changes, and supports each filter', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const approver = await joinTeam(server, 'approver');
  const startTime = new Date().toISOString();
  await admin.put('/tools/count', { kind: 'ability' });
  const [guest, user] = [
    await visit({ abilities }),
    await visit({ abilities, identity: await signToken({ sub: 'u1' }) }),
  ];
  const count = await guest.run('count', { by: 2 });
  await guest.perform(count);
  const [approved, rejected] = [await user.run('refund'), await user.run('refund')];
  await approver.request('POST', `/calls/${approved.id}/approve`);
  await approver.request('POST', `/calls/${rejected.id}/reject`, { note: 'Twice' });

  const listEntries = async (query: string) => AuditList.parse(await admin.get(`/audit?${query}`)).items;
  const listEntryLabels = async (query: string) =>
    (await listEntries(query)).map((entry) => (entry.type === 'call' ? entry.state : entry.collection));
  expect(await listEntryLabels('')).toEqual(['denied', 'ready', 'succeeded', 'tools', 'team', 'invitations']);
  const [entry] = (await listEntries('state=succeeded')) as any[];
  expect(entry).toMatchObject({ tool: 'count', args: { by: 2 }, result: '"ok"', user: null });
  expect(entry.moves.map(({ state }) => state)).toEqual(['ready', 'running', 'succeeded']);

  const expected = {
    'type=change': ['tools', 'team', 'invitations'],
    'type=call': ['denied', 'ready', 'succeeded'],
    'tool=count': ['succeeded', 'tools'],
    'tool=refund&state=ready': ['ready'],
    [`visitor=${entry.visitor}`]: ['succeeded'],
    [`visitor=${entry.visitor}&tool=refund`]: [],
    'user=u1': ['denied', 'ready'],
    'user=u1&state=denied&actor=approver@example.com': ['denied'],
    'actor=approver@example.com': ['denied', 'ready', 'team'],
    [`type=change&from=${startTime}`]: ['tools'],
    [`to=${startTime}`]: ['team', 'invitations'],
    [`tool=count&to=${entry.at.slice(0, 10)}`]: ['succeeded', 'tools'],
  };
  for (const [query, expectedLabels] of Object.entries(expected))
    expect(await listEntryLabels(query), query).toEqual(expectedLabels);
  for (const query of ['from=yesterday', 'state=done', 'cursor=x', 'usr=u1'])
    expect((await admin.request('GET', `/audit?${query}`)).status, query).toBe(400);
});

test('a change is rolled back if its audit row cannot be written', async () => {
  const { server, admin } = await startAssistant({ model: false });
  await server.services.store.db.schema.alterTable('changes').renameTo('out_of_reach').execute();
  expect((await admin.request('PATCH', '/settings', { paused: true })).status).toBe(500);
  expect((await admin.request('POST', '/team/invitations', { role: 'owner' })).status).toBe(500);
  expect((await admin.get('/settings')).paused).toBe(false);
  expect((await admin.get('/team/invitations')).items).toEqual([]);
});

test('pagination and export return each entry once, even with equal timestamps', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const visitor = await visit({ abilities });
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => {
    vi.useRealTimers();
  });
  for (let index = 0; index < 9; index++) await visitor.run('count');
  const changes = Array.from({ length: 450 }, (_, index) => ({
    collection: 'tools',
    name: `t${index}`,
    before: null,
    after: {},
  }));
  await server.services.store.transact((tx) => recordChanges(tx, 'script', changes));

  const pagedIds: string[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await admin.get(
      `/audit?limit=${pagedIds.length < 20 ? 3 : 100}${cursor && `&cursor=${cursor}`}`,
    );
    pagedIds.push(...page.items.map(({ id }) => id));
    cursor = page.nextCursor;
  }
  expect([pagedIds.length, new Set(pagedIds).size]).toEqual([459, 459]);
  const lines = (await admin.get('/audit/export')).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line).id)).toEqual(pagedIds);
  expect((await admin.get('/audit/export?format=csv&type=call')).trimEnd().split('\r\n')).toHaveLength(10);
});

test('the CSV export escapes formulas in visitor input', async () => {
  const { admin, visit } = await startAssistant({ model: false });
  const visitor = await visit({ abilities, identity: await signToken({ sub: '@SUM(1)' }) });
  await visitor.perform(await visitor.run('count', { note: 'a,"b"' }));
  const { items } = await admin.get('/audit');
  const expectedCells = {
    '=1+1': `"'=1+1"`,
    '+1': `"'+1"`,
    '-1': `"'-1"`,
    ' =1': `"' =1"`,
    '\t=1': `"'\t=1"`,
    '\0=1': '"\ufffd=1"',
    'a"\r\n=1': '"a""\r\n=1"',
    [`${'x'.repeat(32_767)}=1`]: 'x [cut; the JSON Lines export has it all]"',
  };
  for (const [result, cell] of Object.entries(expectedCells)) {
    let csv = '';
    for await (const chunk of formatCsv([[{ ...items[0], result }]] as any)) csv += chunk;
    expect(csv.startsWith('\ufeff"at",')).toBe(true);
    expect(csv).toContain(`${cell},`);
  }
  expect(await admin.get('/audit/export?format=csv')).toContain(
    String.raw`"'@SUM(1)","{""note"":""a,\""b\""""}"`,
  );
});

test('an owner reads whole conversations, and an approver only around a call held for staff', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const approver = await joinTeam(server, 'approver');
  await (await visit()).send('Someone else');
  const visitor = await visit({ abilities, identity: await signToken({ sub: 'u1' }) });
  await visitor.send('Long ago');
  for (let index = 0; index < 16; index++) await visitor.send('Hm');
  await visitor.send('My mug broke');
  const [heldCall, other] = [await visitor.run('refund'), await visitor.run('count')];
  for (let index = 0; index < 6; index++) await visitor.send('Hm');
  await visitor.send('Much later');

  const first = await admin.get('/conversations?limit=1');
  expect(first.items).toMatchObject([{ title: 'Long ago', user: 'u1' }]);
  expect((await admin.get(`/conversations?cursor=${first.nextCursor}`)).items).toMatchObject([
    { title: 'Someone else' },
  ]);
  expect((await admin.get('/conversations?user=u1')).items).toEqual(first.items);
  const fullTranscript = Transcript.parse(await admin.get(`/conversations/${first.items[0].id}`));
  expect(JSON.stringify(fullTranscript.items)).toMatch(/Long ago.*My mug broke.*refund.*Much later/);
  expect((await admin.get(`/conversations/${first.items[0].id}?before=2`)).items).toHaveLength(1);

  const callTranscript = JSON.stringify(
    (await approver.request('GET', `/calls/${heldCall.id}/transcript`)).body,
  );
  expect(callTranscript).toMatch(/My mug broke.*refund/);
  expect(callTranscript).not.toMatch(/Long ago|Much later/);
  expect((await approver.request('GET', `/calls/${other.id}/transcript`)).status).toBe(404);
});

test('statistics count calls by state and model tokens, for every day', async () => {
  const { server, admin, visit } = await startAssistant();
  const visitor = await visit({ abilities });
  await visitor.send('Hi');
  await visitor.waitForReply('Done.');
  const oldCall = await visitor.run('count');
  await visitor.perform(oldCall, { state: 'failed' });
  await visitor.perform(await visitor.run('count'));
  await visitor.run('refund');
  const created_at = Date.now() - 2 * 86_400_000;
  await server.services.store.db
    .updateTable('calls')
    .set({ created_at })
    .where('id', '=', oldCall.id)
    .execute();

  await waitUntil(async () => (await admin.get('/statistics?days=1')).days[0].inputTokens);
  expect(Statistics.parse(await admin.get('/statistics?days=3'))).toMatchObject({
    awaitingStaff: 1,
    days: [
      { calls: { failed: 1, succeeded: 0 }, inputTokens: 0 },
      { calls: { failed: 0, succeeded: 0 } },
      { calls: { failed: 0, succeeded: 1, awaiting_staff: 1 }, inputTokens: 100, outputTokens: 10 },
    ],
  });
  expect(await admin.get('/statistics/backlog')).toEqual({
    awaitingStaff: 1,
    killSwitch: false,
    paused: false,
  });
});
