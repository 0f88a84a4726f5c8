import { expect, test } from 'vitest';
import { closeAfterTest } from '../../../support/assistant.ts';
import { connectMcp } from '../../../support/mcp-client.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { signToken } from '../../../support/server.ts';
import { startSharedServer } from '../../../support/shared-server.ts';
import { waitForCallEnd } from '../../../support/tools.ts';
import { createId, type Visitor } from '../../../support/visitor.ts';

const { server, admin, api, model, visitAs } = await startSharedServer();

const defineTool = (mode: string, url = `${api.url}/{{user.claims.org}}`) => ({
  kind: 'http',
  description: 'Acts in the organization.',
  mode,
  request: { method: 'POST', url },
});

for (const mode of ['auto', 'visitor', 'staff']) await admin.put(`/tools/${mode}`, defineTool(mode));
await admin.put('/tools/browser', defineTool('auto', '/{{user.claims.org}}'));
await admin.put('/tools/team', defineTool('auto', `${api.url}/{{user.claims.team}}`));

const getRequestUrls = () => api.received.map(({ url }) => url);

async function updateClaims(visitor: Visitor, claims: Record<string, unknown>) {
  visitor.state.identity = await signToken(claims);
  await visitor.sendCommand('conversations');
}

test('each visitor is offered only the tools whose claims they have, in the chat and over MCP', async () => {
  const cases = [
    [{ org: 'acme' }, ['auto']],
    [{ team: 7 }, ['team']],
    [{ org: '', team: [7] }, []],
  ] as const;
  const selectTools = (names: string[]) => names.filter((name) => name === 'auto' || name === 'team');
  for (const [claims, expected] of cases) {
    const visitor = await visitAs({ sub: 'ada', ...claims });
    const { tools } = await visitor.sendCommand('search', { query: '' });
    expect(selectTools(tools.map(({ name }: any) => name))).toEqual(expected);
    const client = closeAfterTest(await connectMcp(server, { sub: 'ada', ...claims }));
    expect(selectTools(await client.listToolNames())).toEqual(expected);
    expect((await client.call('team')).state).toBe(expected[0] === 'team' ? 'succeeded' : 'denied');
  }
  expect(getRequestUrls()).toEqual(['/7']);
});

test('View as names the missing claim', async () => {
  const explainTeam = async (claims: object | null) =>
    (await admin.post('/explain', { claims })).items.find(({ name }: any) => name === 'team');
  expect(await explainTeam(null)).toMatchObject({ decision: 'hidden', reason: 'sign_in' });
  expect(await explainTeam({ sub: 'ada' })).toMatchObject({
    reason: 'missing_claim',
    message: expect.stringContaining('"team"'),
  });
  expect((await explainTeam({ sub: 'ada', team: 0 })).decision).toBe('auto');
});

test('a tool test takes claims, and a claim that tokens never keep is rejected on saving', async () => {
  expect((await admin.request('POST', '/tools/auto/test', {})).body.error.issues[0].path).toBe('claims');
  await admin.post('/tools/auto/test', { claims: { org: 'a/b' } });
  expect(getRequestUrls()).toEqual(['/a%2Fb']);
  expect((await admin.request('PUT', '/tools/id', defineTool('auto', '/{{user.claims.jti}}'))).status).toBe(
    400,
  );
});

test('an MCP tool, whose URL is no template, can’t be saved with a claim', async () => {
  const url = `${api.url}/mcp?org={{user.claims.org}}`;
  const tool = { kind: 'mcp', description: '', inputSchema: {}, remoteName: 'list', url };
  expect((await admin.request('PUT', '/tools/remote', tool)).body.error.issues[0].path).toBe('url');
});

test('a change of another claim leaves a waiting call valid', async () => {
  const visitor = await visitAs({ sub: 'bea', org: 'acme' });
  const call = await visitor.run('staff');
  await updateClaims(visitor, { sub: 'bea', org: 'acme', plan: 'pro' });
  await admin.post(`/calls/${call.id}/approve`);
  await visitor.waitForCall('succeeded');
  expect(getRequestUrls()).toEqual(['/acme']);
});

test('a switch of organization cancels a call at its confirmation, approval or claim, and stops a retry', async () => {
  const visitor = await visitAs({ sub: 'cy', org: 'acme' });
  const calls = [await visitor.run('visitor'), await visitor.run('staff'), await visitor.run('browser')];
  const claimRequest = { call: (await visitor.run('browser')).id, claimant: createId() };
  expect((await visitor.sendCommand('claim', claimRequest)).work.work.request.url).toBe('/acme');

  await updateClaims(visitor, { sub: 'cy', org: 'other' });
  await visitor.decide(calls[0], 'confirm');
  await admin.post(`/calls/${calls[1].id}/approve`);
  expect((await visitor.perform(calls[2])).granted).toBe(false);
  expect((await visitor.sendCommand('claim', claimRequest)).granted).toBe(false);
  for (const call of calls)
    expect(await waitForCallEnd(visitor, call)).toMatchObject({
      state: 'cancelled',
      reason: 'claims_changed',
    });
  expect(getRequestUrls()).toEqual([]);
});

test('a call does not run for an organization that another tab chose during the model’s reply', async () => {
  const visitor = await visitAs({ sub: 'dee', org: 'acme' });
  model.enqueueReplies(async () => {
    await updateClaims(visitor, { sub: 'dee', org: 'other' });
    return createToolCallReply('auto', {});
  }, 'Not done.');
  await visitor.send('Do it');
  await visitor.waitForReply('Not done.');
  expect(visitor.getCalls()).toMatchObject([{ state: 'cancelled', reason: 'claims_changed' }]);
  expect(getRequestUrls()).toEqual([]);
});
