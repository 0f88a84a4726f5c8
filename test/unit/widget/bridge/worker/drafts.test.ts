import { expect, test } from 'vitest';
import { findDraft, updateDrafts, type Drafts } from '../../../../../widget/bridge/worker/drafts.ts';

test('a tab gets its own draft, and a new tab gets the latest non-empty one', () => {
  const tabDrafts = [
    { tab: 'a', text: 'First' },
    { tab: 'b', text: 'Second' },
    { tab: 'c', text: '' },
  ];
  expect(['a', 'c', 'new'].map((tab) => findDraft({ tabDrafts }, tab)?.text)).toEqual([
    'First',
    '',
    'Second',
  ]);
});

test('a draft that another tab has adopted and sent stays in its own tab, and is not offered again', () => {
  const source = { tab: 'a', text: 'Hello' };
  const drafts = updateDrafts({ tabDrafts: [source] }, { tab: 'b', text: '' }, source);
  expect(findDraft(drafts, 'a')?.text).toBe('Hello');
  expect(findDraft(drafts, 'new')).toBeUndefined();
});

test('the list is limited to 30 entries, and evicts empty drafts first', () => {
  let drafts: Drafts = { tabDrafts: [{ tab: 'oldest', text: 'Keep me' }] };
  for (let index = 0; index < 40; index++) drafts = updateDrafts(drafts, { tab: `tab-${index}`, text: '' });
  expect(drafts.tabDrafts).toHaveLength(30);
  expect(drafts.tabDrafts![0]).toEqual({ tab: 'oldest', text: 'Keep me' });
});
