import { expect, test } from 'vitest';
import { diffPage, splitPage } from '../../../../server/conversations/stored-page.ts';

const PAGE = { url: '/a', context: { plan: 'pro' }, abilities: [{ name: 'note', description: 'Notes.' }] };
const storedPage = splitPage(PAGE);

test('a page is stored without its abilities, which go to an ability list', () => {
  expect(storedPage.reference.json).toBe('{"url":"/a","context":{"plan":"pro"}}');
  expect(storedPage.abilityList?.json).toBe('[{"name":"note","description":"Notes."}]');
  expect(storedPage.page).toEqual(PAGE);
});

test('diffPage reports only the parts that changed, and never negative growth', () => {
  const diffWith = (changes: object) => diffPage(storedPage.reference, splitPage({ ...PAGE, ...changes }));
  expect(diffWith({})).toEqual({ addedBytes: 0 });
  expect(diffWith({ url: '/aé' })).toEqual({ json: '{"url":"/aé","context":{"plan":"pro"}}', addedBytes: 2 });
  expect(diffWith({ context: {} })).toEqual({ json: '{"url":"/a","context":{}}', addedBytes: 0 });
  expect(diffWith({ abilities: [] })).toMatchObject({ json: undefined, abilityList: { json: '[]' } });
});
