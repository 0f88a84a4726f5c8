import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { getRunCount } from '../../../../support/property-runs.ts';
import { COSTLY_REBUILDS } from '../../../../support/costly-inputs.ts';
import { createHttpRecord, createPage } from '../../tools/fixture.ts';
import { createBudgetedSnapshot, createConversation, LARGE_CATALOG } from './conversation.ts';

const createNames = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${prefix}_${index}`);
const createTools = (names: string[], overrides = {}) =>
  Object.fromEntries(names.map((name) => [name, createHttpRecord(overrides)]));
const createAbilities = (count: number, overrides = {}) =>
  createPage(...createNames('ability', count).map((name) => ({ name, ...overrides })));
const startLarge = (budget = 10_000, extraTools = {}, overrides = {}) =>
  createConversation(createBudgetedSnapshot({ ...LARGE_CATALOG, ...extraTools }, budget), overrides);
const LONG_DESCRIPTION = createNames('Sentence number', 40).join('. ');

test('a catalog that fits is sent as written, without built-in tools', () => {
  const snapshot = createBudgetedSnapshot(createTools(['a', 'b'], { description: LONG_DESCRIPTION }));
  const { tools, toolSet } = createConversation(snapshot, { page: createAbilities(1) }).send('Hi');
  expect(tools.map(({ name }) => name)).toEqual(['a', 'b', 'ability_0']);
  expect([tools[0]!.description, toolSet]).toEqual([LONG_DESCRIPTION, undefined]);
});

test('a catalog that fits only when shortened is sent whole, and a tool is loaded in full by name', () => {
  const conversation = createConversation(
    createBudgetedSnapshot(createTools(createNames('tool', 100), { description: LONG_DESCRIPTION })),
  );
  const { names, builtInToolNames, getTool, isRanked } = conversation.send('Hi');
  expect([names.length, builtInToolNames, isRanked]).toEqual([100, ['search-tools', 'read-result'], false]);
  expect(getTool('tool_7').description).toMatch(/\[\+more\]$/);
  expect(conversation.load('tool_7').getTool('tool_7').description).toBe(LONG_DESCRIPTION);
});

test('a catalog just over the budget shortens only as many tools as it must, reads first', () => {
  const description = `${LONG_DESCRIPTION.slice(0, 570)}. Never refund over 100.`;
  const snapshot = createBudgetedSnapshot({
    ...createTools(createNames('read', 40), { description, permission: 'read' }),
    ...createTools(createNames('write', 20), { description, permission: 'write' }),
  });
  const { names, getTool, describedToolNames } = createConversation(snapshot).send('Hi');
  const cutNames = names.filter((name) => !getTool(name).description.includes('Never refund'));
  expect(names).toHaveLength(60);
  expect(cutNames.join(' ')).toMatch(/^(read_\d+ ?){1,25}$/);
  expect(describedToolNames).toEqual(names.filter((name) => !cutNames.includes(name)));
});

test('a large catalog gives the outline, pinned tools, the best matches and the abilities, in that order', () => {
  const conversation = startLarge(
    10_000,
    { help: createHttpRecord({ pinned: true }) },
    { page: createAbilities(1) },
  );
  const { tools, names, json } = conversation.send('Close the gamma invoice');
  expect([tools[0]!.name, names[0], names[1], names.at(-1)]).toEqual([
    'search-tools',
    'help',
    'gamma_invoice_close',
    'ability_0',
  ]);
  expect(JSON.stringify(tools[0])).toContain('_{close,create,get,list}');
  expect(json.length).toBeGreaterThan(9_000);
});

test('the best match has more optional parameters than other tools', () => {
  const { names, getTool } = startLarge().send('Close the gamma invoice');
  const countParameters = (name: string) => Object.keys(getTool(name).inputSchema.properties).length;
  expect(countParameters(names[0]!)).toBe(12);
  expect(countParameters(names.at(-1)!)).toBeLessThan(12);
});

test('a raised budget fills the list again, and a large one details every tool', () => {
  const conversation = startLarge(4_000);
  const { names } = conversation.send('Show the gamma invoice');
  conversation.input.snapshot = createBudgetedSnapshot(LARGE_CATALOG, 200_000);
  const raised = conversation.send('Yes');
  expect(raised.names.slice(0, names.length)).toEqual(names);
  expect(raised.tools).toHaveLength(128);
  expect(Object.keys(raised.getTool(raised.names.at(-1)!).inputSchema.properties)).toHaveLength(12);
});

test('a follow-up gets the topic’s tools after the whole catalog is renamed', () => {
  const conversation = startLarge();
  conversation.send('Close the gamma invoice');
  const renamedTools = Object.entries(LARGE_CATALOG).map(([name, tool]) => [`v2_${name}`, tool]);
  conversation.input.snapshot = createBudgetedSnapshot(Object.fromEntries(renamedTools), 10_000);
  expect(conversation.send('Yes, go ahead').names[0]).toBe('v2_gamma_invoice_close');
});

test('a later request without a keyword match gets its nearest tool, and a short reply changes nothing', () => {
  const rankSemantically = vi.fn((): string[] => []);
  const conversation = startLarge(10_000, {}, { rankSemantically });
  const { json, names } = conversation.send('Show the gamma invoice');
  const absentName = Object.keys(LARGE_CATALOG).findLast((name) => !names.includes(name))!;
  rankSemantically.mockReturnValue([absentName]);
  expect(conversation.send('Vielen Dank').json).toBe(json);
  expect(rankSemantically).toHaveBeenLastCalledWith(expect.anything(), 'Vielen Dank\nShow the gamma invoice');
  expect(conversation.send('我想取消我的订单').names).toContain(absentName);
});

test('later steps and follow-up messages get identical tools', () => {
  const conversation = startLarge();
  const { json } = conversation.send('Show the gamma invoice');
  conversation.addCall('omega_router_list');
  expect(conversation.runStep()).toMatchObject({ json, isRanked: false });
  for (const text of ['Thanks', 'Yes, the second one']) expect(conversation.send(text).json).toBe(json);
});

test('a new topic replaces only the end of the list, and keeps the tools that were called', () => {
  const conversation = startLarge(20_000);
  const first = conversation.send('Show the gamma invoice');
  const lastName = first.names.at(-1)!;
  conversation.addCall(lastName);
  const missingName = Object.keys(LARGE_CATALOG).findLast((name) => !first.names.includes(name))!;
  const second = conversation.send(missingName.replaceAll('_', ' '));
  expect(second.names).toEqual(expect.arrayContaining([missingName, lastName]));
  const keptCount = Math.floor(first.tools.length / 2);
  expect(second.tools.slice(0, keptCount)).toEqual(first.tools.slice(0, keptCount));
});

test('a new message changes nothing if only a runner-up among its matches is absent', () => {
  const conversation = startLarge();
  const { json, names } = conversation.send('Show the gamma invoice');
  const absentName = Object.keys(LARGE_CATALOG).find((name) => !names.includes(name))!;
  const { search, toolResolver } = conversation.services;
  function sendWithMatches(...matchedNames: string[]) {
    const tools = matchedNames.map((name) =>
      toolResolver.findTool(conversation.input.snapshot, undefined, name)!,
    );
    vi.spyOn(search, 'rankTools').mockReturnValueOnce({ tools, confidentTools: tools });
    return conversation.send('Next');
  }
  expect(sendWithMatches(names[5]!, absentName).json).toBe(json);
  expect(sendWithMatches(absentName, names[5]!).names.at(-1)).toBe(absentName);
});

test('after a greeting, the first request gets the tools that it would get as the first message', () => {
  const conversation = startLarge();
  conversation.send('Hello');
  const expected = startLarge().send('Close a router').names;
  expect(conversation.send('Close a router').names).toEqual(expect.arrayContaining(expected.slice(0, 15)));
});

test('a loaded tool is appended, and stays through trimming and other topics', () => {
  const conversation = startLarge();
  const first = conversation.send('Show the gamma invoice');
  const { names } = conversation.load('omega_router_close');
  expect(names).toEqual([...first.names.slice(0, names.length - 1), 'omega_router_close']);
  conversation.input.entries = [];
  expect(conversation.send('Create a delta tenant').names).toContain('omega_router_close');
});

test('loaded tools are evicted oldest first, and only when they alone exceed the budget', () => {
  const conversation = startLarge();
  conversation.send('Hello');
  const loadedNames = Object.keys(LARGE_CATALOG).slice(100, 160);
  expect(conversation.load(...loadedNames.slice(0, 10)).names).toEqual(
    expect.arrayContaining(loadedNames.slice(0, 10)),
  );
  const { names } = conversation.load(...loadedNames.slice(10));
  expect(names.toSorted()).toEqual(loadedNames.slice(-names.length).toSorted());
});

test('a tool that policy hides leaves the request at once, even if it was loaded', () => {
  const description = 'Refunds a secret amount.';
  const conversation = startLarge(10_000, {
    refund: createHttpRecord({ description, pinned: true, rule: { signedIn: true } }),
  });
  conversation.input.visitor = { claims: {}, context: {} };
  conversation.send('Refund');
  expect(conversation.load('refund').names).toContain('refund');
  conversation.input.visitor = { claims: null, context: {} };
  expect(conversation.runStep().json).not.toMatch(/refund|secret/i);
});

test('abilities that exceed the budget are outlined, and leave room for pinned, matched and loaded tools', () => {
  const conversation = startLarge(
    10_000,
    { help: createHttpRecord({ pinned: true }) },
    { page: createAbilities(128) },
  );
  const { names, getTool } = conversation.send('Close the gamma invoice');
  expect(names).toEqual(expect.arrayContaining(['help', 'gamma_invoice_close', 'ability_0']));
  expect(names).not.toContain('ability_99');
  expect(JSON.stringify(getTool('search-tools'))).toContain(',99');
  expect(conversation.load('ability_99').names).toContain('ability_99');
});

test('pinned tools that exceed the budget leave room for the abilities', () => {
  const pinnedTools = createTools(createNames('pinned', 200), { pinned: true });
  const { names } = startLarge(10_000, pinnedTools, { page: createAbilities(2) }).send(
    'Close the gamma invoice',
  );
  expect(names).toEqual(
    expect.arrayContaining(['ability_0', 'ability_1', 'pinned_0', 'gamma_invoice_close']),
  );
});

test('an ability replaces the built-in tool of its name, and the outline stays available', () => {
  const page = createPage({ name: 'search-tools' }, { name: 'read-result' });
  const { names, builtInToolNames } = startLarge(10_000, {}, { page }).send('Hi');
  expect([builtInToolNames, names.slice(-2)]).toEqual([
    ['search-more-tools'],
    ['read-result', 'search-tools'],
  ]);
});

test('read-result is appended to a short list when needed, and is in a long list from the start', () => {
  const conversation = createConversation(createBudgetedSnapshot(createTools(['a'])));
  expect(conversation.send('Hi').tools.map(({ name }) => name)).toEqual(['a']);
  conversation.input.hasReadableResults = true;
  expect(conversation.runStep().tools.map(({ name }) => name)).toEqual(['a', 'read-result']);
  expect(startLarge().send('Hi').builtInToolNames).toContain('read-result');
});

test.each(Object.entries(COSTLY_REBUILDS))(
  'the work on 128 abilities with %s is bounded and charged',
  (_, inputSchema) => {
    const { processedLength, json } = createConversation(createBudgetedSnapshot({}), {
      page: createAbilities(128, { inputSchema }),
    }).send('Hi');
    expect(json.length).toBeLessThan(40_000);
    expect(processedLength).toBeGreaterThan(0);
    expect(processedLength).toBeLessThan(1_500_000);
  },
);

test('every request is within both limits, has unique names, and is repeated by the next step', async () => {
  const toolName = fc.constantFrom(...Object.keys(LARGE_CATALOG));
  const action = fc.record({
    type: fc.constantFrom('send', 'load', 'call', 'navigate'),
    name: toolName,
    abilityCount: fc.constantFrom(0, 3, 60, 128),
  });
  const conversations = [2_000, 6_000, 15_000, 40_000, 200_000].map((budget) =>
    startLarge(budget, { help: createHttpRecord({ pinned: true }) }),
  );
  await fc.assert(
    fc.property(fc.nat(conversations.length - 1), fc.array(action, { maxLength: 6 }), (index, actions) => {
      const conversation = conversations[index]!;
      Object.assign(conversation.input, { toolSet: undefined, entries: [], page: createPage() });
      conversation.send('Hi');
      for (const { type, name, abilityCount } of actions) {
        if (type === 'navigate') conversation.input.page = createAbilities(abilityCount);
        if (type === 'call') conversation.addCall(name);
        if (type === 'load') conversation.load(name);
        const { tools, json } = type === 'send' ? conversation.send(name) : conversation.runStep();
        expect(json.length).toBeLessThanOrEqual(conversation.input.snapshot.settings.limits.toolCharacters);
        expect(tools.length).toBeLessThanOrEqual(128);
        expect(new Set(tools.map((tool) => tool.name)).size).toBe(tools.length);
        expect(conversation.runStep().json).toBe(json);
      }
    }),
    { seed: 1, numRuns: getRunCount(60) },
  );
});
