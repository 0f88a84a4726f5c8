import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  isPathMapped,
  listEffectiveErrorPaths,
  listHiddenPagingPaths,
  listResponseFields,
  toggleOutputPath,
} from '../../../../../console/features/editor/response-fields.ts';
import { parseTestResponse } from '../../../../../console/features/editor/test-response.ts';
import { truncateResult } from '../../../../../protocol/result-truncation.ts';
import { mapOutput } from '../../../../../tool-runtime/replies/mapping.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const createTestResult = (body: unknown, status = 200): any => ({
  state: status < 300 ? 'succeeded' : 'failed',
  response: { status, headers: {}, body: truncateResult(JSON.stringify(body)) },
});
const listPaths = (value: unknown) => listResponseFields([value]).map(({ path }) => path);

test('after any sequence of toggles, the mapping passes exactly the selected values', async () => {
  const response = {
    id: 'v1',
    id2: 'v2',
    buyer: { name: 'v3', address: { city: 'v4' } },
    items: [{ sku: 'v5' }, { parts: [{ n: 'v6' }] }],
  };
  const fields = listResponseFields([response]);
  const leaves = fields.filter(({ sample }) => sample.startsWith('"'));
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...listPaths(response))), (clickedPaths) => {
      let output: string[] = [];
      const expectedValues = new Set<string>();
      for (const path of clickedPaths) {
        const isSelected = !isPathMapped(output, path);
        output = toggleOutputPath(output, fields, path, isSelected);
        for (const leaf of leaves)
          if (isPathMapped([path], leaf.path)) expectedValues[isSelected ? 'add' : 'delete'](leaf.sample);
      }
      const mappedValues = output.length ? mapOutput(JSON.stringify(response), output)!.match(/"v\d"/g) : [];
      expect(new Set(mappedValues)).toEqual(expectedValues);
    }),
    { seed: 1, numRuns: getRunCount(500) },
  );
  expect(leaves).toHaveLength(6);
});

test('a truncated response still lists its fields, but has no preview', () => {
  const items = Array.from({ length: 5_000 }, (_, id) => ({ id, name: 'Blue mug' }));
  const text = JSON.stringify({ items });
  for (const response of [
    parseTestResponse(createTestResult({ items }), false),
    parseTestResponse(createTestResult({ content: [{ type: 'text', text }] }), true),
  ]) {
    expect(listPaths(response.value)).toEqual(['items', 'items[].id', 'items[].name']);
    expect(response.applyMapping({ output: ['items[].id'] })).toBeUndefined();
  }
});

test('an MCP result is mapped without its wrapper, and a failure is not previewed as a success', () => {
  const wrapped = { content: [{ type: 'text', text: '{"id":9007199254740993,"b":2}' }] };
  expect(parseTestResponse(createTestResult(wrapped), true).applyMapping({ output: ['id'] })).toBe(
    '{"id":9007199254740993}',
  );
  expect(
    parseTestResponse(createTestResult({ error: 'No' }, 404), false).applyMapping({ output: ['error'] }),
  ).toBeUndefined();
});

test('a preview keeps what the headers said, and names the paths that match nothing', () => {
  const result = {
    ...createTestResult([{ id: 1, name: 'Mug' }]),
    facts: { nextPage: { args: { page: 2 } } },
  };
  const response = parseTestResponse(result, false);
  expect(response.applyMapping({ output: ['id'] })).toMatch(/\{"page":2\}.*\n\[\{"id":1\}\]$/);
  expect(response.listUnmatchedPaths(['id, nmae'])).toEqual(['nmae']);
});

test('paging fields are listed while the mapping hides all of them', () => {
  const fields = listResponseFields([{ items: [{ next: 1 }], meta: { has_more: true, next_cursor: 'b' } }]);
  expect(listHiddenPagingPaths(['items'], fields)).toEqual(['meta.has_more', 'meta.next_cursor']);
  expect(listHiddenPagingPaths(['items', 'meta.next_cursor'], fields)).toEqual([]);
  expect(listHiddenPagingPaths([], fields)).toEqual([]);
});

test('an error path that a longer one narrows does not count as selected', () => {
  const errorOutput = ['error', 'error.message'];
  expect(listEffectiveErrorPaths({ error: { message: 'No' } }, errorOutput)).toEqual(['error.message']);
  expect(listEffectiveErrorPaths({ error: 'No' }, errorOutput)).toEqual(errorOutput);
});
