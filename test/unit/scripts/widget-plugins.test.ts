import { expect, test } from 'vitest';
import { createChunkGroup, createMatchTracker, createPatchPlugin } from '../../../scripts/widget-plugins.ts';

test('each pattern of a chunk must match a module', () => {
  const tracker = createMatchTracker();
  const group = createChunkGroup('calls', [/ui\/calls\//, /ui\/notices\//], tracker);
  expect([group.test('C:\\ui\\calls\\card.tsx'), group.test('/ui/panel/panel.tsx')]).toEqual([true, false]);
  expect(() => tracker.assertAllMatched()).toThrow(
    'matched nothing: pattern /ui\\/notices\\// of chunk "calls".',
  );
  group.test('/ui/notices/row.tsx');
  expect(() => tracker.assertAllMatched()).not.toThrow();
});

test('a patch must change a module of its package', () => {
  const tracker = createMatchTracker();
  const plugin = createPatchPlugin({ packageName: 'zod', pattern: /old/, replacement: 'new' }, tracker);
  const { handler } = plugin.transform as { handler: (code: string) => unknown };
  expect(handler('other()')).toBeNull();
  expect(() => tracker.assertAllMatched()).toThrow('patch /old/ of package "zod"');
  expect(handler('old()')).toMatchObject({ code: 'new()' });
  expect(() => tracker.assertAllMatched()).not.toThrow();
});
