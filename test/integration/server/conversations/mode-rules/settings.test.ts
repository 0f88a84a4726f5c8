import { expect, test } from 'vitest';
import { createAbility } from '../../../../support/assistant.ts';
import { waitUntil } from '../../../../support/wait.ts';
import { AMOUNT_SCHEMA, MODE_RULES, useSharedServer } from './fixture.ts';

const fixture = useSharedServer({ hasModel: false });

const listRuleModes = ({ modeRules }: any): string[] => modeRules.map(({ mode }: any) => mode);

test('a rule or a quota that fits no argument is rejected with its path', async () => {
  const { admin } = fixture;
  await fixture.saveTool('checked');
  async function listIssuePaths(patch: object): Promise<string[]> {
    const { body } = await admin.request('PATCH', '/tools/checked', patch);
    return body.error.issues.map(({ path }: any) => path);
  }
  const modeRules = [{ when: { arg: 'amount', op: 'lt', value: '50' }, mode: 'auto' }];
  const quotas = [{ scope: 'user', windowMinutes: 1, max: 1, sumArgument: 'total' }];
  expect(await listIssuePaths({ modeRules, quotas })).toEqual([
    'modeRules[0].when.value',
    'quotas[0].sumArgument',
  ]);
  expect(await listIssuePaths({ inputSchema: { type: 'object', properties: { total: {} } } })).toEqual(
    MODE_RULES.map((_, index) => `modeRules[${index}].when.arg`),
  );
  expect(await listIssuePaths({ rule: MODE_RULES[0]!.when })).toEqual(['rule.arg']);
});

test('raising the permission raises weaker rules, unless the same request sets them', async () => {
  const { admin } = fixture;
  const view = await fixture.saveTool('raised', { permission: 'read' });
  expect(listRuleModes(await admin.put('/tools/raised', { ...view, permission: 'write' }))).toEqual([
    'never',
    'visitor',
    'visitor',
  ]);
  expect(listRuleModes(await admin.patch('/tools/raised', { permission: 'financial' }))).toEqual([
    'never',
    'staff',
    'staff',
  ]);
  const chosen = await admin.patch('/tools/raised', { permission: 'admin', modeRules: MODE_RULES });
  expect(chosen.modeRules).toEqual(MODE_RULES);
});

test('a rule stops weakening an ability once its page raises the permission', async () => {
  const { admin } = fixture;
  const createPay = (permission: string) => [
    createAbility('pay', { permission, inputSchema: AMOUNT_SCHEMA }),
  ];
  const visitor = await fixture.visit({ abilities: createPay('write') });
  await visitor.sendCommand('page');
  await waitUntil(async () => (await admin.request('GET', '/tools/pay')).status === 200);
  await admin.patch('/tools/pay', { modeRules: MODE_RULES });
  expect((await visitor.run('pay', { amount: 1 })).state).toBe('ready');
  visitor.state.page.abilities = createPay('financial');
  expect((await visitor.run('pay', { amount: 1 })).state).toBe('awaiting_staff');
});

test('requiring confirmation reaches a rule that says auto, and removing it loosens no rule', async () => {
  const { admin } = fixture;
  await fixture.saveTool('bulk');
  const applyAction = async (action: string) =>
    (await admin.post('/bulk', { names: ['bulk'], action })).changed;
  expect(await applyAction('require_confirmation')).toEqual(['bulk']);
  expect(await applyAction('require_confirmation')).toEqual([]);
  expect(await applyAction('remove_confirmation')).toEqual([]);
  const tool = await admin.get('/tools/bulk');
  expect([tool.effectiveMode, ...listRuleModes(tool)]).toEqual(['staff', 'never', 'visitor', 'visitor']);
});

test('the explanation names the rule that matches the arguments', async () => {
  const quotas = [{ scope: 'user', windowMinutes: 1, max: 30, sumArgument: 'amount', onExceeded: 'staff' }];
  await fixture.saveTool('explained', { quotas });
  const explanations = [];
  for (const args of [undefined, { amount: 20 }, { amount: 40 }, { amount: 5_000 }, {}])
    explanations.push(...(await fixture.admin.post('/explain', { tool: 'explained', args })).items);
  expect(explanations).toMatchObject([
    { decision: 'staff', reason: 'permission', ruleIndex: null, dependsOnArguments: true },
    { decision: 'visitor', reason: 'mode_rule', ruleIndex: 2 },
    { decision: 'staff', reason: 'over_quota', ruleIndex: null },
    { decision: 'never', reason: 'mode_rule', ruleIndex: 0 },
    { decision: 'never', reason: 'mode_rule_unknown', ruleIndex: 0 },
  ]);
});

test('command mode proposes a call that the visitor confirms, and offers a form for any other write', async () => {
  await fixture.saveTool('donate', { description: 'Donates an amount.' });
  const visitor = await fixture.visit();
  for (const amount of [40, 1, 900]) await visitor.send(`donate amount ${amount}`);
  const listReplies = () => visitor.getItems().filter(({ type }) => type !== 'message');
  await waitUntil(() => listReplies().length === 3);
  expect(listReplies()).toMatchObject([
    { type: 'call', state: 'awaiting_visitor', args: { amount: 40 } },
    { type: 'offer', tools: [{ args: { amount: 1 } }] },
    { type: 'offer', tools: [{ args: { amount: 900 } }] },
  ]);
});
