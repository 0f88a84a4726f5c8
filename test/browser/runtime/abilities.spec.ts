import { expect, test } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import {
  ABILITIES_SCRIPT,
  getLedger,
  getHandlerRuns,
  createReadAbilityScript,
  getCallStates,
} from './pages.ts';

test('a confirmed ability runs once, and history is only displayed after a reload or a switch', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
  await chat.say('Note milk');
  await expect(chat.dialog).toContainText('milk');
  expect(await getHandlerRuns(page)).toEqual([]);
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(await getHandlerRuns(page)).toEqual(['milk']);

  await page.reload();
  await expect(chat.getCard('Add note')).toContainText('Done');
  await page.getByRole('button', { name: 'New conversation' }).click();
  await expect(chat.log).not.toContainText('Noted.');
  await page.getByRole('button', { name: 'Earlier conversations' }).click();
  await page.getByRole('button', { name: /Note milk/ }).click();
  await expect(chat.log).toContainText('Noted.');
  model.enqueueReplies(createToolCallReply('count'), 'Counted.');
  await chat.say('Count');
  await expect(chat.log).toContainText('Counted.');
  expect(await getHandlerRuns(page)).toEqual(['count']);
});

test('three identical calls in one turn run three times', async ({ page, site, chat, model }) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(
    createToolCallReply('count'),
    createToolCallReply('count'),
    createToolCallReply('count'),
    'Three.',
  );
  await chat.say('Count thrice');
  await expect(chat.log).toContainText('Three.');
  expect(model.getToolResults()).toEqual(['1', '2', '3']);
});

test('a result goes to the conversation that asked, after the visitor has started another', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await page.goto(
    site.servePage({
      script: createReadAbilityScript('slow', '() => new Promise((resolve) => (window.finish = resolve))'),
    }),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('slow'), 'It finished.');
  await chat.say('Go slowly');
  await page.waitForFunction('window.finish');
  await page.getByRole('button', { name: 'New conversation' }).click();
  await page.evaluate('finish("late")');
  await expect.poll(() => model.getToolResults()).toEqual(['"late"']);
  expect(await getCallStates(server)).toEqual(['succeeded']);
  await expect(chat.log).not.toContainText(/Go slowly|Slow|It finished/);
});

test('a confirmation survives a reload with its arguments, and works once', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'eggs' }), 'Noted.');
  await chat.say('Note eggs');
  await expect(chat.dialog).toBeVisible();
  await page.reload();
  await expect(chat.dialog).toContainText('eggs');
  await chat.dialog.getByRole('button', { name: 'Confirm' }).dblclick();
  await expect(chat.log).toContainText('Noted.');
  expect(await getHandlerRuns(page)).toEqual(['eggs']);
});

test('calls of one step run in order, each with the handler that the previous one registered', async ({
  page,
  site,
  chat,
  model,
}) => {
  const script = `
    window.rows = ['top', 'bottom'];
    const renderRows = (selected) => ${createReadAbilityScript(
      'insert',
      `({ row }) => {
        rows.splice(selected + 1, 0, row);
        requestAnimationFrame(() => renderRows(selected + 1));
      }`,
      `inputSchema: { type: 'object', properties: { row: { type: 'string' } } }`,
    )}
    renderRows(0);`;
  await page.goto(site.servePage({ script }));
  await chat.open();
  model.enqueueReplies(
    { calls: ['A', 'B', 'C'].map((row) => ({ name: 'insert', args: { row } })) },
    'Inserted.',
  );
  await chat.say('Insert');
  await expect(chat.log).toContainText('Inserted.');
  expect(await page.evaluate('rows')).toEqual(['top', 'A', 'B', 'C', 'bottom']);
});

test('a call that needs no dialog waits for an earlier one of its step that does', async ({
  page,
  site,
  chat,
  model,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(
    { calls: [{ name: 'add_note', args: { text: 'first' } }, { name: 'count' }] },
    'Both.',
  );
  await chat.say('Both');
  await chat.confirm();
  await expect(chat.log).toContainText('Both.');
  expect(await getHandlerRuns(page)).toEqual(['first', 'count']);
});

test('the latest registration of a name remains when an older disposer is called', async ({
  page,
  site,
  chat,
  model,
}) => {
  const script = `
    const disposeFirst = ${createReadAbilityScript('which', '() => 1')} disposeFirst();
    const disposeSecond = ${createReadAbilityScript('which', '() => 2')}
    ${createReadAbilityScript('which', '() => 3')} disposeSecond(); disposeFirst();
    ${createReadAbilityScript('removed', '() => 4')} syncanix.unregisterAction('removed');`;
  await page.goto(site.servePage({ script }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('which'));
  await chat.say('Which?');
  await expect.poll(() => model.requests.length).toBe(2);
  expect(model.getToolNames()).toEqual(['which']);
  expect(model.getToolResults()).toEqual(['3']);
});

test('an action that unregisters itself still delivers its result, and later calls are cancelled', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await page.goto(
    site.servePage({
      script: `const unregister = ${createReadAbilityScript('leave', 'async () => (unregister(), await null, "left")')}`,
    }),
  );
  await chat.open();
  model.enqueueReplies({ calls: [{ name: 'leave' }, { name: 'leave' }] }, 'Gone.');
  await chat.say('Leave twice');
  await expect(chat.log).toContainText('Gone.');
  expect(model.getToolResults()).toEqual(['"left"', expect.stringMatching(/not run/i)]);
  expect((await getLedger(server)).find(({ state }: any) => state === 'cancelled').reason).toBe('missing');
});

test('every return value and thrown value of a handler maps to the correct state and result', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const expected: [string, string, unknown][] = [
    ['() => {}', 'succeeded', null],
    ['() => null', 'succeeded', 'null'],
    ['() => false', 'succeeded', 'false'],
    ['() => 0', 'succeeded', '0'],
    ['() => ""', 'succeeded', '""'],
    ['() => ({ a: 1, f() {} })', 'succeeded', '{"a":1}'],
    [
      '() => [2n ** 64n, NaN, new Set([1]), new Map([["k", 2]]), document.body]',
      'succeeded',
      '["18446744073709551616","NaN",[1],{"k":2},"[BODY]"]',
    ],
    [
      '() => { const twice = {}, o = { a: twice, b: twice }; o.self = o; return o; }',
      'succeeded',
      '{"a":{},"b":{},"self":"[Circular]"}',
    ],
    ['() => ({ get broken() { throw 1; } })', 'succeeded', expect.stringContaining('can’t be written')],
    ['() => { throw new Error("Out of stock"); }', 'failed', 'Out of stock'],
    ['() => Promise.reject({ status: 409 })', 'failed', '{"status":409}'],
    ['() => Promise.reject()', 'failed', 'It failed without saying why.'],
  ];
  await page.goto(
    site.servePage({
      script: expected.map(([execute], index) => createReadAbilityScript(`a${index}`, execute)).join(''),
    }),
  );
  await chat.open();
  model.enqueueReplies({ calls: expected.map((_, index) => ({ name: `a${index}` })) }, 'All ran.');
  await chat.say('All');
  await expect(chat.log).toContainText('All ran.');
  const outcomesByTool = Object.fromEntries(
    (await getLedger(server)).map((call: any) => [call.tool, [call.state, call.result]]),
  );
  expect(expected.map((_, index) => outcomesByTool[`a${index}`])).toEqual(
    expected.map(([, ...outcome]) => outcome),
  );
});

test('a 5 MB result is truncated before it leaves the page, and the next turn works', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await page.goto(site.servePage({ script: createReadAbilityScript('huge', '() => "é".repeat(5e6)') }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('huge'), 'That was long.', 'Still here.');
  await chat.say('Huge');
  await expect(chat.log).toContainText('That was long.');
  const [{ result }] = await getLedger(server);
  expect(result.length).toBeLessThanOrEqual(32_000);
  expect(model.getToolResults()[0]).toMatch(/^Showing \d+ of 5000000 characters/);
  await chat.say('Again');
  await expect(chat.log).toContainText('Still here.');
});

test('a handler that hangs is aborted and reported as unknown, and its late result settles the call', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const hangingHandler =
    '(_, { signal }) => new Promise((finish) => Object.assign(window, { finish, signal }))';
  await page.goto(
    site.servePage({ script: createReadAbilityScript('hang', hangingHandler, 'timeoutMs: 100') }),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('hang'), 'No answer came.');
  await chat.say('Hang');
  await expect(chat.log).toContainText('No answer came.');
  expect(await getCallStates(server)).toEqual(['unknown']);
  expect(await page.evaluate('signal.reason.name')).toBe('TimeoutError');
  await page.evaluate('finish(1)');
  await expect.poll(() => getCallStates(server)).toEqual(['succeeded']);
});

test('an action’s confirm option shows a dialog even if the owner’s mode is auto', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await server.admin.put('/tools/wipe', { kind: 'ability', mode: 'auto' });
  await page.goto(
    site.servePage({
      script: `window.ran = []; ${createReadAbilityScript('wipe', '() => ran.push(1)', 'confirm: ({ what }) => `Wipe ${what}?`, inputSchema: { properties: { what: {} } }')}`,
    }),
  );
  await chat.open();
  model.enqueueReplies(createToolCallReply('wipe', { what: 'the list' }), 'Left alone.');
  await chat.say('Wipe');
  await expect(chat.dialog).toContainText('Wipe the list?');
  await chat.cancel();
  await expect(chat.log).toContainText('Left alone.');
  expect(await getHandlerRuns(page)).toEqual([]);
});

test('the edited arguments are executed', async ({ page, site, chat, model }) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
  await chat.say('Note');
  await chat.dialog.getByRole('button', { name: 'Edit' }).click();
  await chat.dialog.getByRole('textbox').fill('oat milk');
  await chat.confirm();
  await expect(chat.log).toContainText('Noted.');
  expect(await getHandlerRuns(page)).toEqual(['oat milk']);
});

test('a list too long for one command arrives as whole items, with its true count', async ({
  page,
  site,
  chat,
  model,
}) => {
  const handler = '() => Array.from({ length: 30000 }, (_, id) => ({ id, name: "Žuvis " + id }))';
  await page.goto(site.servePage({ script: createReadAbilityScript('list', handler) }));
  await chat.open();
  model.enqueueReplies(
    createToolCallReply('list'),
    createToolCallReply('read-result', { result: 3, path: '[5000].name' }),
    'Listed.',
  );
  await chat.say('List');
  await expect(chat.log).toContainText('Listed.');
  await expect(chat.getCard('List')).toContainText(/Showing [\d,]+ of 30,000\./);
  expect(model.getToolResults()).toEqual([
    expect.stringMatching(/^Showing \d+ of 30000 items.*\n\[.*\}\]$/),
    'Žuvis 5000',
  ]);
});
