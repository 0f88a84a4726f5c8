import { expect, test } from 'vitest';
import { ToolQuery, ToolView } from '../../../../../protocol/admin/tools.ts';
import { createToolFilter } from '../../../../../server/features/tool-management/tool-filter.ts';

const TOOLS = [
  { name: 'refund', title: 'Refund order', description: '', kind: 'http', source: 'shop', enabled: true },
  { name: 'count', title: 'Count stock', description: '', kind: 'mcp', source: 'depot', enabled: false },
  {
    name: 'scroll',
    title: '',
    description: '',
    kind: 'ability',
    enabled: true,
    seen: { description: 'Shows an order' },
  },
] as ToolView[];

test.each([
  [{}, ['refund', 'count', 'scroll']],
  [{ q: 'ORDER' }, ['refund', 'scroll']],
  [{ q: 'order shop' }, ['refund']],
  [{ kind: 'capability' }, ['refund', 'count']],
  [{ source: '' }, ['scroll']],
  [{ kind: 'capability', enabled: 'true' }, ['refund']],
])('the query %j matches %j', (query, expectedNames) => {
  expect(TOOLS.filter(createToolFilter(ToolQuery.parse(query))).map(({ name }) => name)).toEqual(
    expectedNames,
  );
});
