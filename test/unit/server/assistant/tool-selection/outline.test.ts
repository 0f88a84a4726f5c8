import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildOutline } from '../../../../../server/assistant/tool-selection/outline.ts';
import type { ResolvedTool } from '../../../../../server/tools/resolved-tool.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const outlineNames = (names: string[], maxLength: number, tags: string[] = []) =>
  buildOutline(
    names.toSorted().map((name) => ({ name, tags }) as unknown as ResolvedTool),
    maxLength,
  );

/** Expands the innermost braces first, so a name may be produced more than once. */
function expandBraces(pattern: string): string[] {
  const match = /\{([^{}]*)\}/.exec(pattern);
  if (!match) return [pattern];
  return [
    ...new Set(match[1]!.split(',').flatMap((choice) => expandBraces(pattern.replace(match[0], choice)))),
  ];
}

const anyNames = fc.uniqueArray(
  fc
    .array(fc.constantFrom('a', 'bb', 'get', 'list', ''), { minLength: 1, maxLength: 4 })
    .map((words) => words.join('_') || 'x'),
  { minLength: 1, maxLength: 14 },
);

test('resources with the same operations are written once', () => {
  const names = ['shop_order', 'shop_item', 'crm_lead'].flatMap((name) => [`${name}_get`, `${name}_list`]);
  const otherNames = Array.from({ length: 70 }, (_, index) => `x${index}`);
  expect(outlineNames([...names, ...otherNames], 1_000)).toContain(
    '{crm_lead,shop_{item,order}}_{get,list} ',
  );
});

test('a complete outline expands to exactly the names', async () => {
  await fc.assert(
    fc.property(anyNames, (names) => {
      expect(outlineNames(names, 10_000).split(' ').flatMap(expandBraces).toSorted()).toEqual(
        names.toSorted(),
      );
    }),
    { seed: 1, numRuns: getRunCount(200) },
  );
});

test('an outline never exceeds its length, and its groups account for every tool', async () => {
  await fc.assert(
    fc.property(anyNames, fc.integer({ min: 10, max: 80 }), (names, maxLength) => {
      const outline = outlineNames(names, maxLength);
      const counts = outline
        .split(' ')
        .map((item) => Number(/\*\((\d+)\)$/.exec(item)?.[1] ?? expandBraces(item).length));
      expect(outline.length).toBeLessThanOrEqual(maxLength);
      expect(counts.reduce((sum, count) => sum + count)).toBe(names.length);
    }),
    { seed: 1, numRuns: getRunCount(200) },
  );
});

test('20,000 tools are outlined as groups and topics with counts', () => {
  const names = Array.from({ length: 20_000 }, (_, index) => `api_${index % 2 ? 'rack' : 'site'}_${index}`);
  expect(outlineNames(names, 8_000, ['dcim'])).toBe(
    'api_rack_*(10000) api_site_*(10000) Topics: dcim(20000)',
  );
});
