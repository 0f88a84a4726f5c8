import { expect, test } from 'vitest';
import { addLoadedTools, EMPTY_TOOL_SET } from '../../../../server/conversations/tool-set.ts';
import { toAlias } from '../../../../server/tools/aliases.ts';
import type { BuiltInCallContext } from '../../../../server/tools/built-in-tool.ts';
import { createHttpRecord, createPage, createSnapshot, createToolServices, GUEST } from './fixture.ts';

const { toolResolver } = createToolServices();
const page = createPage({ name: 'label.print', description: 'x'.repeat(400) });
const catalog = createSnapshot({
  invoice: createHttpRecord(),
  staff_salary: createHttpRecord({ rule: { signedIn: true } }),
});

async function searchTools(args: Record<string, unknown>, snapshot = catalog) {
  let toolSet = EMPTY_TOOL_SET;
  const context: BuiltInCallContext = {
    snapshot,
    loadResult: () => Promise.reject(new Error('search-tools must not load a result.')),
    listOfferedTools: () => ({
      tools: toolResolver.listOfferedCatalogTools(snapshot, GUEST),
      abilities: toolResolver.listOfferedAbilities(snapshot, page, GUEST),
    }),
    findOfferedTool: (name) => toolResolver.findOfferedTool(snapshot, page, GUEST, name),
    loadTools(tools, isFull) {
      toolSet = addLoadedTools(
        toolSet,
        tools.map(({ name }) => ({ name, isFull })),
      );
    },
  };
  const { text } = await toolResolver.findBuiltInTool(snapshot, page, 'search-tools')!.execute(args, context);
  return { text, loadedTools: toolSet.loadedTools };
}

test.each(['label.print', toAlias('label.print')])(
  'one call loads %s in full and the matches of a query',
  async (name) => {
    const { text, loadedTools } = await searchTools({ names: [name], query: 'invoices' });
    expect(loadedTools).toEqual([
      { name: 'invoice', isFull: false },
      { name: 'label.print', isFull: true },
    ]);
    expect(JSON.parse(text)[0]).toEqual({ name: toAlias('label.print'), description: 'x'.repeat(200) });
  },
);

test('a misspelt name is searched for', async () => {
  const { text, loadedTools } = await searchTools({ names: ['get_invoices'] });
  expect(text).toMatch(/^No tool is named \["get_invoices"\]/);
  expect(loadedTools).toEqual([{ name: 'invoice', isFull: false }]);
});

test('a hidden tool gives the same result as one that does not exist', async () => {
  const args = { names: ['staff_salary'], query: 'salary' };
  const result = await searchTools(args);
  expect(result.loadedTools).toEqual([]);
  expect(result).toEqual(await searchTools(args, createSnapshot({ invoice: createHttpRecord() })));
});

test('the index follows a replaced record', async () => {
  const createVersion = (description: string) => createSnapshot({ track: createHttpRecord({ description }) });
  expect((await searchTools({ query: 'parcel' }, createVersion('A parcel.'))).loadedTools).toHaveLength(1);
  expect((await searchTools({ query: 'parcel' }, createVersion('A letter.'))).loadedTools).toEqual([]);
});

test.each([{ query: 'giraffe' }, { query: 7 }, { names: [7, null] }, {}])(
  '%j loads nothing',
  async (args) => {
    expect(await searchTools(args)).toEqual({ text: 'No tool matches. Try other words.', loadedTools: [] });
  },
);
