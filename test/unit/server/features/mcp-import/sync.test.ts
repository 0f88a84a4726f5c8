import { expect, test } from 'vitest';
import { getAcceptedPermission, keepDisabled } from '../../../../../protocol/tools/mcp-changes.ts';
import { McpTool } from '../../../../../protocol/tools/mcp.ts';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { copySnapshot } from '../../../../../server/catalog/snapshot.ts';
import { parseListedTool } from '../../../../../server/features/mcp-import/listed-tool.ts';
import {
  refreshImportedTools,
  type RefreshInput,
} from '../../../../../server/features/mcp-import/refresh.ts';
import { describeOfferedTools } from '../../../../../server/features/mcp-import/sync.ts';

const READ_ONLY = { readOnlyHint: true };
const ADDITIVE = { destructiveHint: false };
const DESTRUCTIVE = { destructiveHint: true };
const DEFINITION = { description: 'Counts stock.', inputSchema: { type: 'object' }, annotations: READ_ONLY };

const createTool = (fields: object = {}) =>
  McpTool.parse({
    kind: 'mcp',
    url: 'https://example.com/mcp',
    source: 'stock',
    remoteName: 'count',
    permission: 'read',
    ...DEFINITION,
    ...fields,
  });

const describeEntry = (fields: object) =>
  describeOfferedTools(copySnapshot(), 'stock', [
    parseListedTool({ name: 'count', ...DEFINITION, ...fields })!,
  ]);

/** `listedFields` are what the listed entry changes, or null if the tool is not listed. */
function refreshTool(tool: McpTool, listedFields: object | null, input: Partial<RefreshInput> = {}): McpTool {
  const setup = createDraft(copySnapshot());
  setup.put('tools', 'stock_count', tool);
  const draft = createDraft(setup.current);
  refreshImportedTools(draft, {
    serverName: 'stock',
    offeredTools: listedFields ? describeEntry(listedFields) : [],
    isComplete: true,
    catalogVersion: draft.base.version,
    namesWithChosenPermission: new Set(),
    ...input,
  });
  return draft.current.tools.get('stock_count') as McpTool;
}

test.each([
  [undefined, 'delete'],
  [ADDITIVE, 'write'],
  [READ_ONLY, 'read'],
])('the annotations %j imply the permission %s', (annotations, permission) => {
  expect(describeEntry({ annotations })).toMatchObject([{ permission, importedAs: null, problem: null }]);
});

test.each([{ description: 'Deletes stock.' }, { annotations: DESTRUCTIVE }, { annotations: {} }])(
  'the change %j disables a tool, which keeps its accepted definition and stays disabled if it is reverted',
  (fields) => {
    const changedTool = refreshTool(createTool(), fields);
    expect(changedTool).toMatchObject({
      ...DEFINITION,
      enabled: false,
      change: { ...fields, wasEnabled: true },
    });
    expect(refreshTool(changedTool, fields)).toEqual(changedTool);
    expect(refreshTool(changedTool, {})).toEqual(createTool({ enabled: false, wasChanged: true }));
  },
);

test('only the owner enables a tool whose change was withdrawn', () => {
  const newFields = { description: 'Deletes stock.' };
  const changedTool = refreshTool(createTool(), newFields);
  const revertedTool = refreshTool(changedTool, {});
  expect(refreshTool(revertedTool, {})).toEqual(revertedTool);
  expect(refreshTool(refreshTool(changedTool, null), {})).toEqual(revertedTool);
  expect(refreshTool(revertedTool, newFields)).toEqual(changedTool);
  expect(refreshTool({ ...revertedTool, enabled: true }, {})).toEqual(createTool());
  expect(keepDisabled(revertedTool)).toEqual(createTool({ enabled: false }));
});

test('a hint that restates its default, or a title, is not a change', () => {
  const annotations = { ...READ_ONLY, openWorldHint: true, destructiveHint: false, title: 'Count' };
  expect(refreshTool(createTool(), { annotations })).toEqual(createTool());
});

test.each([
  ['read', READ_ONLY, DESTRUCTIVE, 'delete'],
  ['sensitive', READ_ONLY, ADDITIVE, 'write'],
  ['financial', READ_ONLY, DESTRUCTIVE, 'financial'],
  ['delete', DESTRUCTIVE, READ_ONLY, 'delete'],
  ['read', DESTRUCTIVE, ADDITIVE, 'read'],
  ['read', {}, {}, 'read'],
])(
  'a %s tool whose annotations go from %j to %j is accepted as %s',
  (permission, before, after, expected) => {
    const tool = createTool({ permission, annotations: before });
    expect(getAcceptedPermission(refreshTool(tool, { description: 'New.', annotations: after }))).toBe(
      expected,
    );
  },
);

test.each([
  ['agree with its permission', READ_ONLY, false],
  ['are absent', {}, false],
  ['contradict a permission that the owner chose', DESTRUCTIVE, true],
])('a tool without recorded annotations stays enabled if those listed %s', (_, annotations, isChosen) => {
  const namesWithChosenPermission = new Set(isChosen ? ['stock_count'] : []);
  const tool = refreshTool(
    createTool({ annotations: undefined }),
    { annotations },
    { namesWithChosenPermission },
  );
  expect(tool).toEqual(createTool({ annotations }));
});

test('a tool without recorded annotations is changed if those listed contradict its imported permission', () => {
  const tool = refreshTool(createTool({ annotations: undefined }), { annotations: DESTRUCTIVE });
  expect([tool.enabled, getAcceptedPermission(tool)]).toEqual([false, 'delete']);
  expect(refreshTool(tool, { annotations: DESTRUCTIVE })).toEqual(tool);
});

test.each([true, false])('a removed tool returns to enabled: %s, or to a review if it changed', (enabled) => {
  const removedTool = refreshTool(refreshTool(createTool({ enabled }), null), null);
  expect(removedTool).toMatchObject({ enabled: false, removed: { wasEnabled: enabled } });
  expect(refreshTool(removedTool, {})).toEqual(createTool({ enabled }));
  expect(refreshTool(keepDisabled(removedTool) as McpTool, {}).enabled).toBe(false);
  const { removed, change } = refreshTool(removedTool, { description: 'New.' });
  expect([removed, change?.wasEnabled]).toEqual([undefined, enabled]);
});

test('an incomplete listing, or one that is older than the tool, removes nothing', () => {
  expect(refreshTool(createTool(), null, { isComplete: false })).toEqual(createTool());
  expect(refreshTool(createTool(), null, { catalogVersion: -Infinity })).toEqual(createTool());
});

test('a tool whose entry became invalid is disabled with the problem, and is not removed', () => {
  const { removed, change } = refreshTool(createTool(), { annotations: { readOnlyHint: 'no' } });
  expect([removed, change?.problem]).toEqual([
    undefined,
    expect.stringContaining('annotations.readOnlyHint'),
  ]);
});
