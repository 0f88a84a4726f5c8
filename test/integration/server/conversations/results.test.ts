import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS } from '../../../../server/features/audit/audit-log.ts';
import { applyRetention } from '../../../../server/features/audit/retention.ts';
import { createGiteaIssues } from '../../../support/api-records.ts';
import { closeAfterTest, createAbility } from '../../../support/assistant.ts';
import { sendJson } from '../../../support/http.ts';
import { connectMcp } from '../../../support/mcp-client.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { startWithApi, waitForCallEnd } from '../../../support/tools.ts';
import { waitUntil } from '../../../support/wait.ts';

const issues = createGiteaIssues(200);
const parseData = (text: string) => JSON.parse(text.split('\n').at(-1)!);

/** Starts a server with the tool `issues`, whose output mapping withholds each issue's `body`. */
async function startIssueTracker() {
  const context = await startWithApi((_, response) => sendJson(response, issues));
  const output = Object.keys(issues[0]!).filter((key) => key !== 'body');
  await context.saveTool('issues', { output });

  /** Runs a turn in which the model makes `calls`, and returns their results. */
  async function runTurn(visitor: any, ...calls: { name: string; args?: object }[]) {
    const reply = `Reply ${context.model.requests.length}`;
    context.model.enqueueReplies({ calls }, reply);
    await visitor.send('Go');
    await visitor.waitForReply(reply);
    return context.model.getToolResults().slice(-calls.length);
  }

  const listStoredResults = () =>
    context.server.services.store.db.selectFrom('call_results').select('call_id').execute();
  return { ...context, output, runTurn, listStoredResults };
}

test('the model reads the rest of a long result, but only what the owner lets this conversation see', async () => {
  const { api, admin, model, visit, saveTool, output, runTurn } = await startIssueTracker();
  const visitor = await visit();
  const [text] = await runTurn(visitor, { name: 'issues' });
  const shownCount = parseData(text!).length;
  const [call] = visitor.getCalls();
  expect(text).toContain(
    `Showing ${shownCount} of 200 items. For more, call read-result with {"result":${call.seq},"offset":${shownCount}}.`,
  );
  expect([model.getToolNames(0), model.getToolNames()]).toEqual([['issues'], ['issues', 'read-result']]);
  const shown = {
    result: text!.split('\n').at(-1),
    partial: { isShortened: true, shownCount, totalCount: 200 },
  };
  expect([call, await admin.get(`/calls/${call.id}`)]).toMatchObject([shown, shown]);

  const createRead = (args: object = {}) => ({ name: 'read-result', args: { result: call.seq, ...args } });
  const answers = await runTurn(
    visitor,
    createRead({ offset: shownCount, fields: ['number'] }),
    createRead({ fields: ['body'] }),
    createRead({ result: 2 ** 40 }),
    createRead({ path: '[199].title' }),
    createRead(),
  );
  expect(parseData(answers[0]!)).toEqual(issues.slice(shownCount).map(({ number }) => ({ number })));
  expect(answers.slice(1)).toEqual([
    expect.stringContaining('has none of these fields'),
    expect.stringContaining('There is no result'),
    'Checkout fails for order 200',
    expect.stringContaining('at most 4 results'),
  ]);
  expect(api.received).toHaveLength(1);

  const otherVisitor = await visit();
  await waitForCallEnd(otherVisitor, await otherVisitor.run('issues'));
  expect(await runTurn(otherVisitor, createRead())).toEqual([expect.stringContaining('There is no result')]);

  await saveTool('issues', { output: ['number'] });
  expect(await runTurn(visitor, createRead())).toEqual([expect.stringContaining('The tool has changed')]);
  await saveTool('issues', { output, enabled: false });
  await saveTool('other');
  expect(await runTurn(visitor, createRead())).toEqual([expect.stringContaining('no longer available')]);
});

test('an ability’s result stays readable after a navigation, and a small history shortens only the model’s copy', async () => {
  const { admin, model, visit, runTurn } = await startIssueTracker();
  await admin.patch('/settings', { limits: { historyCharacters: 20_000 } });
  const visitor = await visit({ abilities: [createAbility('list', { permission: 'read' })] });
  const result = JSON.stringify(issues.slice(0, 10));
  model.enqueueReplies(createToolCallReply('list'));
  await visitor.send('List');
  await visitor.perform(await visitor.waitForCall('ready'), { state: 'succeeded', result });
  await visitor.waitForReply('Done.');
  const [call] = visitor.getCalls();
  expect([call.result, call.partial]).toEqual([result, undefined]);
  expect(model.getToolResults()[0]).toMatch(/^Showing \d of 10 items/);

  visitor.state.page.abilities = [];
  const read = { name: 'read-result', args: { result: call.seq, path: '[9].number' } };
  expect(await runTurn(visitor, read)).toEqual(['10']);
  await admin.patch('/settings', { killSwitch: true });
  expect(await runTurn(visitor, read)).toEqual([expect.stringContaining('no longer available')]);
});

test('an MCP client reads the rest with get-call-outcome', async () => {
  const { server, admin } = await startIssueTracker();
  await admin.patch('/settings', { mcp: { enabled: true, authorizationServer: 'https://id.example.com' } });
  const client = closeAfterTest(await connectMcp(server, { sub: '7' }));
  const { id, text, partial } = await client.call('issues');
  expect(text).toContain(`call get-call-outcome with {"call":"${id}","offset":${partial.shownCount}}`);
  const args = { call: id, offset: 199, fields: ['number'] };
  expect(parseData((await client.call('get-call-outcome', args)).text)).toEqual([{ number: 200 }]);
  await admin.patch('/tools/issues', { enabled: false });
  expect(await client.call('get-call-outcome', args)).toMatchObject({ isError: true });
});

test('whole data is exported, erased and expired with its call, and is not stored past the storage limit', async () => {
  const { server, admin, visit, runTurn, listStoredResults } = await startIssueTracker();
  const [erasedVisitor, visitor] = [await visit(), await visit()];
  const erasedCall = await waitForCallEnd(erasedVisitor, await erasedVisitor.run('issues'));
  const keptCall = await waitForCallEnd(visitor, await visitor.run('issues'));
  const path = `/visitor-data?visitor=${(await admin.get(`/calls/${erasedCall.id}`)).visitor}`;
  const records = (await admin.get(path)).trimEnd().split('\n').map(parseData);
  expect(
    records.filter(({ type }) => type === 'result').map(({ id, data }) => [id, JSON.parse(data).length]),
  ).toEqual([[erasedCall.id, 200]]);
  await admin.request('DELETE', path);
  expect(await listStoredResults()).toEqual([{ call_id: keptCall.id }]);

  await admin.patch('/settings', { retentionDays: 1, limits: { storageMegabytesPerDay: 20 } });
  const [text] = await runTurn(visitor, { name: 'issues' });
  expect(text).toMatch(/^Showing \d+ of 200 items\. The rest was not kept/);
  expect(visitor.getCalls().at(-1)).toMatchObject({ state: 'succeeded', partial: { totalCount: 200 } });
  expect(await listStoredResults()).toHaveLength(1);

  await waitUntil(() => !server.services.turns.activeRequestCount);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * DAY_MS });
  onTestFinished(() => void vi.useRealTimers());
  await applyRetention(server.services);
  expect(await listStoredResults()).toEqual([]);
});
