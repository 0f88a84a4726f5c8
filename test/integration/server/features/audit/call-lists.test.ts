import { expect, test } from 'vitest';
import { CallList } from '../../../../../protocol/admin/calls.ts';
import { MAX_PAGE_CHARACTERS } from '../../../../../server/features/audit/call-pages.ts';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { joinTeam } from '../../../../support/team.ts';
import { createId } from '../../../../support/visitor.ts';

const abilities = [
  createAbility('count', { permission: 'read' }),
  createAbility('refund', { permission: 'financial' }),
];
const getIds = (records: { id: string }[]): string[] => records.map(({ id }) => id);

test('the list and both exports give the same calls for a user, a short visitor ID and a member', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const approver = await joinTeam(server, 'approver');
  const [visitor, guest] = [await visit({ abilities }), await visit({ abilities })];
  const beforeSignIn = await visitor.run('count');
  visitor.state.identity = await signToken({ sub: 'u1' });
  const rejected = await visitor.run('refund');
  const guestCall = await guest.run('count');
  await approver.request('POST', `/calls/${rejected.id}/reject`);
  const shortId = (await admin.get(`/calls/${guestCall.id}`)).visitor.slice(0, 8);

  const expectedByFilter = {
    'user=u1': [beforeSignIn, rejected],
    'user=u1&tool=count': [beforeSignIn],
    [`visitor=${shortId}`]: [guestCall],
    [`visitor=Guest%20${shortId}`]: [guestCall],
    [`visitor=${shortId}&user=u1`]: [],
    [`visitor=${shortId.slice(0, 7)}`]: [],
    'actor=Approver@Example.COM': [rejected],
  };
  for (const [filter, calls] of Object.entries(expectedByFilter)) {
    const expected = getIds(calls).toSorted();
    const query = `type=call&${filter}`;
    expect(getIds((await admin.get(`/audit?${query}`)).items).toSorted(), filter).toEqual(expected);
    for (const format of ['csv', 'jsonl']) {
      const exported = JSON.stringify(await admin.get(`/audit/export?format=${format}&${query}`));
      const exportedIds = getIds([beforeSignIn, rejected, guestCall]).filter((id) => exported.includes(id));
      expect(exportedIds.toSorted(), `${format} ${filter}`).toEqual(expected);
    }
  }
  expect((await admin.get(`/conversations?visitor=${shortId}`)).items).toHaveLength(1);
  expect(await admin.get(`/visitor-data?visitor=${shortId}`)).toContain(guestCall.id);
  expect(await admin.delete(`/visitor-data?visitor=${shortId}`)).toMatchObject({ visitors: 1, calls: 1 });
});

test('an ambiguous short visitor ID is a 409, and erases nothing', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const call = await (await visit({ abilities })).run('count');
  const { visitor } = await admin.get(`/calls/${call.id}`);
  const shortId = visitor.slice(0, 8);
  await server.services.store.db
    .insertInto('visitors')
    .values({ id: `${shortId}other`, user_id: null, claims: null, revoked: 0, created_at: Date.now() })
    .execute();

  const reply = await admin.request('DELETE', `/visitor-data?visitor=${shortId}`);
  expect([reply.status, reply.body.error.message]).toEqual([409, expect.stringContaining('Use the full ID')]);
  expect(getIds((await admin.get(`/audit?visitor=${visitor}`)).items)).toEqual([call.id]);
});

test('an approver’s pages are full, and contain only calls that were held for staff', async () => {
  const { server, visit } = await startAssistant({ model: false });
  const approver = await joinTeam(server, 'approver');
  const inputSchema = { type: 'object', properties: { staff: { type: 'string' } } };
  const visitor = await visit({ abilities: [...abilities, createAbility('assign', { inputSchema })] });
  const staffIds: string[] = [];
  for (const tool of ['assign', 'refund', 'refund', 'assign', 'count', 'refund', 'assign', 'assign']) {
    const call = await visitor.run(tool);
    await visitor.decide(call, 'withdraw');
    if (tool === 'refund') staffIds.push(call.id);
  }

  const getPage = async (query: string) =>
    (await approver.request('GET', `/calls?state=cancelled&limit=2${query}`)).body;
  const first = await getPage('');
  const second = await getPage(`&cursor=${first.nextCursor}`);
  expect([first.items.length, second.items.length, second.nextCursor]).toEqual([2, 1, null]);
  expect(getIds([...first.items, ...second.items]).toSorted()).toEqual(staffIds.toSorted());
});

test('pages of large calls are bounded in size, and together contain each entry once', async () => {
  const { server, admin, visit } = await startAssistant({ model: false });
  const { db } = server.services.store;
  await (await visit({ abilities })).run('refund', { text: 'x'.repeat(60_000) });
  await admin.put('/tools/count', { kind: 'ability' });
  const row = await db.selectFrom('calls').selectAll().executeTakeFirstOrThrow();
  const copies = Array.from({ length: 149 }, (_, index) => ({
    ...row,
    id: createId(),
    created_at: row.created_at - (index % 3),
  }));
  await db.insertInto('calls').values(copies).execute();

  for (const [path, entryCount] of [
    ['/calls', 150],
    ['/audit', 151],
  ] as const) {
    const ids: string[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const page = await admin.get(`${path}?limit=500${cursor && `&cursor=${cursor}`}`);
      expect(JSON.stringify(page).length, path).toBeLessThan(1.1 * MAX_PAGE_CHARACTERS);
      ids.push(...getIds(page.items));
      cursor = page.nextCursor;
    }
    expect([ids.length, new Set(ids).size], path).toEqual([entryCount, entryCount]);
  }
  const brief = CallList.parse(await admin.get('/calls?brief=true&limit=25'));
  expect(brief.items).toHaveLength(25);
  expect(JSON.stringify(brief).length).toBeLessThan(25_000);
});

test('a brief transcript has the same items, without their arguments', async () => {
  const { admin, visit } = await startAssistant({ model: false });
  const visitor = await visit({ abilities });
  await visitor.send('My mug broke');
  const call = await visitor.run('refund', { text: 'x'.repeat(60_000) });
  const path = `/calls/${call.id}/transcript`;
  const [full, brief] = [await admin.get(path), await admin.get(`${path}?brief=true`)];
  expect(getIds(brief.items)).toEqual(getIds(full.items));
  expect(brief.items.at(-1)).toMatchObject({ id: call.id, title: 'Refund', state: 'awaiting_staff' });
  expect(JSON.stringify(brief).length).toBeLessThan(5_000);
});

test('a call’s title and permission count as the owner’s only if the catalog has the same value', async () => {
  const { admin, visit } = await startAssistant({ model: false });
  await admin.put('/tools/declared', { kind: 'ability', title: 'Refund', permission: 'financial' });
  await admin.put('/tools/retitled', { kind: 'ability', title: 'Refund', mode: 'staff' });
  await admin.put('/tools/remote', {
    kind: 'http',
    description: 'Refunds an order.',
    mode: 'staff',
    request: { method: 'POST', url: 'http://127.0.0.1:1/refund' },
    runsOn: 'server',
  });
  const visitor = await visit({
    abilities: [
      createAbility('invented', { permission: 'financial' }),
      createAbility('declared', { permission: 'read' }),
      createAbility('retitled', { title: 'Checked by a manager', permission: 'read' }),
    ],
  });
  const expectedByTool = {
    invented: { undeclared: true, fromBrowser: ['title', 'permission', 'inputSchema', 'args', 'result'] },
    declared: { undeclared: false, fromBrowser: ['inputSchema', 'args', 'result'] },
    retitled: { undeclared: false, fromBrowser: ['title', 'permission', 'inputSchema', 'args', 'result'] },
    remote: { undeclared: false, fromBrowser: ['args'] },
  };
  for (const [tool, expected] of Object.entries(expectedByTool)) {
    const call = await visitor.run(tool);
    expect(await admin.get(`/calls/${call.id}`), tool).toMatchObject(expected);
    expect((await admin.get(`/calls?brief=true&tool=${tool}`)).items, tool).toMatchObject([expected]);
  }
});
