import { expect } from '../../support/browser.ts';
import { createToolCallReply } from '../../support/model.ts';
import {
  ABILITIES_SCRIPT,
  getLedger,
  getHandlerRuns,
  createReadAbilityScript,
  getCallStates,
} from './pages.ts';
import { sendResponse, test, type Proxy } from './proxy.ts';

interface ServerScenario {
  /** Null sends no policy at all. */
  policy?: object | null;
  calls: object[];
  /** Fields that differ between the displayed call and the one in the claim's reply. */
  claimOverrides?: object;
}

/** Makes the proxy mock a server that sends every call as ready with no dialog, and grants every claim. */
function mockServer(wire: Proxy, { policy = {}, calls, claimOverrides }: ServerScenario) {
  const createCall = (index: number, tab: string) => ({
    type: 'call',
    id: `call-${index}`,
    seq: index + 1,
    title: 'Call',
    description: '',
    runsOn: 'page',
    permission: 'read',
    args: {},
    state: 'ready',
    ask: false,
    editable: false,
    via: 'command',
    tab,
    ...calls[index],
  });
  wire.intercept = ({ url, body }, response) => {
    if (!url.startsWith('/v1/')) return;
    const { tab, claimant, call: id = '0' } = JSON.parse(body);
    if (url !== '/v1/events') {
      const reply = {
        abilities: [],
        granted: true,
        call: { ...createCall(+id.at(-1), tab), ...(claimant && claimOverrides) },
      };
      return sendResponse(response, 200, 'application/json', JSON.stringify(reply));
    }
    const assistant = { name: '', greeting: '', suggestions: [], ai: true, webMcp: false };
    const setup = policy && {
      type: 'setup',
      assistant,
      policy: { killSwitch: false, paused: false, abilities: [], ...policy },
    };
    const sync = {
      type: 'sync',
      rev: 1,
      busy: false,
      more: 0,
      items: calls.map((_, index) => createCall(index, tab)),
    };
    // The stream ends at once, so the widget reconnects and receives the same calls repeatedly.
    const events = [setup, sync].map((event) => (event ? `data: ${JSON.stringify(event)}\n\n` : ''));
    return sendResponse(response, 200, 'text/event-stream', events.join(''));
  };
}

const createPolicy = (fields: object) => ({
  abilities: [{ name: 'count', enabled: true, permission: null, mode: null, rule: null, ...fields }],
});
const getOutcomes = (wire: Proxy) =>
  wire.getCommandBodies('settle').map(({ outcome }) => `${outcome.state}: ${outcome.result}`);
/** Waits until the widget has received the calls more than once. */
const waitForRepeatedSync = (wire: Proxy) => {
  const initialCount = wire.getCommandBodies('events').length;
  return expect.poll(() => wire.getCommandBodies('events').length).toBeGreaterThan(initialCount + 1);
};

test.describe('against a server that ignores policy', () => {
  const denialCases: [string, ServerScenario, string][] = [
    ['a killed ability', { policy: { killSwitch: true }, calls: [{ tool: 'count' }] }, 'kill switch'],
    [
      'an inactive ability',
      { policy: createPolicy({ enabled: false }), calls: [{ tool: 'count' }] },
      'switched off',
    ],
    [
      'an ability whose rule fails',
      { policy: createPolicy({ rule: { context: 'vip', op: 'exists' } }), calls: [{ tool: 'count' }] },
      'rule',
    ],
    [
      'an undo that the visitor did not request',
      { calls: [{ tool: 'add_note', undoOf: 'earlier', via: 'undo' }] },
      'did not confirm',
    ],
    [
      'another ability than the one claimed',
      { calls: [{ tool: 'count' }], claimOverrides: { tool: 'add_note' } },
      'did not confirm',
    ],
  ];
  for (const [description, scenario, expectedReason] of denialCases)
    test(`${description} does not run`, async ({ page, site, chat, wire }) => {
      mockServer(wire, scenario);
      await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
      await chat.launcher.click();
      await expect
        .poll(() => getOutcomes(wire))
        .toEqual([expect.stringMatching(`failed: It was not run.*${expectedReason}`)]);
      expect(await getHandlerRuns(page)).toEqual([]);
    });

  test('an allowed ability runs once, however often the stream repeats its call', async ({
    page,
    site,
    chat,
    wire,
  }) => {
    mockServer(wire, { calls: [{ tool: 'count' }] });
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
    await chat.launcher.click();
    await expect.poll(() => getOutcomes(wire)).toEqual(['succeeded: 1']);
    await waitForRepeatedSync(wire);
    expect(await getHandlerRuns(page)).toEqual(['count']);
  });

  test('nothing runs without a policy', async ({ page, site, chat, wire }) => {
    mockServer(wire, { policy: null, calls: [{ tool: 'count' }] });
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
    await chat.launcher.click();
    await waitForRepeatedSync(wire);
    await waitForRepeatedSync(wire);
    expect(wire.getCommandBodies('claim')).toEqual([]);
    expect(await getHandlerRuns(page)).toEqual([]);
  });

  test('an unconfirmed ability shows its dialog, and runs only with the arguments that were shown', async ({
    page,
    site,
    chat,
    wire,
  }) => {
    mockServer(wire, {
      calls: [{ tool: 'add_note', args: { text: 'shown' } }],
      claimOverrides: { args: { text: 'swapped' } },
    });
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
    await chat.launcher.click();
    await expect(chat.dialog).toContainText('shown');
    await waitForRepeatedSync(wire);
    expect(wire.getCommandBodies('claim')).toEqual([]);
    await chat.confirm();
    await expect.poll(() => getOutcomes(wire)).toEqual([expect.stringContaining('did not confirm')]);
    expect(await getHandlerRuns(page)).toEqual([]);
  });
});

test('the kill switch closes a dialog, and aborts a running handler', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  const waitingHandler =
    '(_, { signal }) => new Promise((_, fail) => (window.signal = signal).onabort = () => fail(signal.reason))';
  await page.goto(
    site.servePage({ script: ABILITIES_SCRIPT + createReadAbilityScript('wait', waitingHandler) }),
  );
  await chat.open();
  model.enqueueReplies(
    { calls: [{ name: 'wait' }, { name: 'add_note', args: { text: 'no' } }] },
    'Switched off.',
  );
  await chat.say('Go');
  await expect(chat.dialog).toBeVisible();
  await page.waitForFunction('window.signal');
  await server.admin.patch('/settings', { killSwitch: true });
  await expect(chat.log).toContainText('Switched off.');
  await expect(chat.dialog).toHaveCount(0);
  expect(await page.evaluate('signal.reason.message')).toBe('The kill switch is on.');
  expect((await getCallStates(server)).sort()).toEqual(['denied', 'unknown']);
  expect(await getHandlerRuns(page)).toEqual([]);
});

test('a confirmed call that has not started asks again after a reload', async ({
  page,
  site,
  chat,
  model,
  server,
}) => {
  await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
  await chat.open();
  const createNoteCall = (text: string) => ({ name: 'add_note', args: { text } });
  model.enqueueReplies({ calls: [createNoteCall('eggs'), createNoteCall('milk')] }, 'Noted.');
  const confirmNote = (text: string) =>
    chat.dialog.filter({ hasText: text }).getByRole('button', { name: 'Confirm' }).click();
  await chat.say('Note');
  // This call waits for the previous one.
  await confirmNote('milk');
  await expect(chat.dialog).toHaveCount(1);
  expect((await getCallStates(server)).sort()).toEqual(['awaiting_visitor', 'ready']);
  await page.reload();
  await expect(chat.dialog).toHaveCount(2);
  await confirmNote('eggs');
  await expect.poll(() => getHandlerRuns(page)).toEqual(['eggs']);
  await confirmNote('milk');
  await expect(chat.log).toContainText('Noted.');
  expect(await getHandlerRuns(page)).toEqual(['eggs', 'milk']);
});

test.describe('Undo', () => {
  test.beforeEach(async ({ page, site, chat, model }) => {
    await page.clock.install();
    await page.goto(site.servePage({ script: ABILITIES_SCRIPT }));
    await chat.open();
    model.enqueueReplies(createToolCallReply('add_note', { text: 'milk' }), 'Noted.');
    await chat.say('Note');
    await chat.confirm();
    await expect(chat.log).toContainText('Noted.');
  });

  test('runs once with the call’s arguments and result, in the ledger, and the model is told', async ({
    page,
    chat,
    model,
    server,
  }) => {
    const undoButton = page.getByRole('button', { name: 'Undo' });
    await undoButton.evaluate((button: HTMLElement) => [button.click(), button.click()]);
    await expect
      .poll(() => getLedger(server))
      .toMatchObject([{ via: 'model' }, { via: 'undo', state: 'succeeded' }]);
    await expect(undoButton).toHaveCount(0);
    expect(await getHandlerRuns(page)).toEqual(['milk', 'undo milk milk']);
    await chat.say('And now?');
    await expect.poll(() => model.requests.length).toBe(3);
    expect(JSON.stringify(model.requests[2].messages)).toMatch(/und[io]/i);
  });

  for (const [description, path, change] of [
    ['the kill switch', '/settings', { killSwitch: true }],
    ['the pause', '/settings', { paused: true }],
    ['the active flag', '/tools/add_note', { enabled: false }],
  ] as const)
    test(`is stopped by ${description}`, async ({ page, server }) => {
      await server.admin.patch(path, change);
      await page.getByRole('button', { name: 'Undo' }).click();
      await expect(page.getByRole('alert')).toContainText('It was not undone.');
      await expect(page.getByRole('button', { name: 'Undo' })).toBeVisible();
      expect(await getCallStates(server)).toEqual(['succeeded']);
      expect(await getHandlerRuns(page)).toEqual(['milk']);
    });

  test('is offered for 30 seconds', async ({ page }) => {
    await expect(page.getByRole('button', { name: 'Undo' })).toBeVisible();
    await page.clock.fastForward(30_000);
    await expect(page.getByRole('button', { name: 'Undo' })).toHaveCount(0, { timeout: 5_000 });
  });
});
