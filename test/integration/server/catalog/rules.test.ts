import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { signToken } from '../../../support/server.ts';

const claims = { sub: 'u', plan: 'pro' };
const createClaimRule = (name: string, op: string, value?: unknown) => ({ claim: name, op, value });
const proPlanRule = createClaimRule('plan', 'eq', 'pro');

test('an invalid rule is rejected with its path, and changes nothing', async () => {
  const { admin } = await startAssistant();
  await admin.put('/tools/note', { kind: 'ability', rule: { signedIn: true } });
  const nested = Array.from({ length: 12 }).reduce((rule) => ({ not: rule }), proPlanRule);
  for (const [rule, expectedMessage] of [
    [
      { and: [proPlanRule, { not: createClaimRule('plan', 'like', 'p') }] },
      'rule.and[1].not.op: Expected one of',
    ],
    [{ or: [] }, 'rule.or: Expected a list'],
    [createClaimRule('plan', 'in', 'pro'), 'rule.value: "in" needs a list'],
    [{ signedIn: true, scopes: ['a'] }, 'rule.scopes: Unexpected'],
    [{ signedin: true }, 'rule: Expected an object with one of'],
    [nested, 'nested at most 12 deep'],
  ])
    expect(await admin.request('PATCH', '/tools/note', { rule })).toMatchObject({
      status: 400,
      text: expect.stringContaining(JSON.stringify(expectedMessage).slice(1, -1)),
    });
  expect((await admin.get('/tools/note')).rule).toEqual({ signedIn: true });
});

test('a hidden tool is not offered or listed, and a direct call to it is denied', async () => {
  const { model, admin, visit } = await startAssistant();
  const rule = { and: [proPlanRule, { context: 'page', op: 'eq', value: 'cart' }] };
  await admin.put('/tools/gift', {
    kind: 'http',
    description: 'A secret gift.',
    request: { method: 'GET', url: '/gift' },
    rule,
  });
  await admin.put('/tools/inactive', { kind: 'ability', enabled: false });
  const page = { abilities: [createAbility('inactive'), createAbility('note')], context: { page: 'cart' } };
  const guest = await visit(page);
  model.enqueueReplies(createToolCallReply('gift'));
  await guest.send('Go');
  await guest.waitForReply('Done.');
  expect(model.getToolNames()).toEqual(['note']);
  expect((await guest.sendCommand('search', { query: '' })).tools.map(({ name }) => name)).toEqual(['note']);
  expect((await guest.sendCommand('search', { query: 'gift' })).tools).toEqual([]);
  expect([
    guest.getCalls()[0].state,
    (await guest.run('gift')).state,
    (await guest.run('inactive')).state,
  ]).toEqual(['denied', 'denied', 'denied']);
  expect(JSON.stringify([guest.view.events, model.requests])).not.toContain('secret gift');

  const proVisitor = await visit({ ...page, identity: await signToken(claims) });
  expect((await proVisitor.run('gift')).state).toBe('awaiting_visitor');

  const explainGiftTool = async (body: object) =>
    (await admin.post('/explain', body)).items.find(({ name }) => name === 'gift');
  expect(await explainGiftTool({ claims, context: page.context })).toMatchObject({
    decision: 'visitor',
    reason: 'permission',
  });
  expect(await explainGiftTool({ claims, context: { page: 'home' } })).toMatchObject({
    decision: 'hidden',
    reason: 'rule',
  });
  expect(await explainGiftTool({ context: page.context })).toMatchObject({
    decision: 'hidden',
    message: expect.stringContaining('missing'),
  });
});
