import { expect, test } from 'vitest';
import { readReply } from '../../../support/replies.ts';

const ITEMS = [{ id: 1 }, { id: 2 }];
const STRING_NAMES = /^(q|sort|cursor|pageToken|seite)$/;

const createTool = (names: string) => ({
  parameters: names
    .split(' ')
    .filter(Boolean)
    .map((name) => ({ name, type: STRING_NAMES.test(name) ? 'string' : 'integer' })),
});
const createLink = (target: string) => ({ link: `<${target}>; rel="next", <?page=9>; rel="last"` });
const nextPage = (args?: object) => ({ nextPage: { args } });

test.each<[string, string, Record<string, unknown>, Record<string, string>, object | undefined]>([
  [
    'a link',
    'q page',
    { q: 'a b', page: 2 },
    createLink('https://api.example/items?page=3&q=a+b'),
    nextPage({ page: 3 }),
  ],
  ['a link with defaults', 'page sort', {}, createLink('?page=2&sort=asc&state=all'), nextPage({ page: 2 })],
  [
    'a link with a size',
    'offset limit',
    {},
    createLink('?limit=50&offset=50'),
    nextPage({ offset: 50, limit: 50 }),
  ],
  ['a link with a cursor', 'cursor', {}, createLink('?cursor=007%3D'), nextPage({ cursor: '007=' })],
  ['a link with an unknown name', 'seite', {}, createLink('?seite=2'), nextPage({ seite: '2' })],
  [
    'a link that needs a missing argument',
    'per_page sort',
    {},
    createLink('?page=2&per_page=30&sort=asc'),
    nextPage(),
  ],
  ['a link that needs one more argument', 'page', {}, createLink('?page=1&id_after=42'), nextPage()],
  [
    'a link on the last page',
    'page',
    {},
    { link: '<?page=1>; rel="prev"', 'x-total-count': '9' },
    { totalCount: 9 },
  ],
  ['a malformed link', 'page', {}, { link: 'next page' }, undefined],
  [
    'GitLab’s headers',
    'page',
    {},
    { 'x-next-page': '2', 'x-total': '9' },
    { totalCount: 9, ...nextPage({ page: 2 }) },
  ],
  ['GitLab’s last page', 'page', { page: 5 }, { 'x-next-page': '' }, undefined],
  ['a cursor header', 'pageToken', {}, { 'x-next-page-token': 'abc' }, nextPage({ pageToken: 'abc' })],
  ['a cursor header without an argument', 'q', {}, { 'x-ms-continuation': 'abc' }, nextPage()],
  [
    'WordPress’s headers',
    'page',
    { page: 2 },
    { 'x-wp-total': '9', 'x-wp-totalpages': '5' },
    { totalCount: 9, ...nextPage({ page: 3 }) },
  ],
  [
    'a count on the first page',
    '_page',
    {},
    { 'x-total-count': '9' },
    { totalCount: 9, ...nextPage({ _page: 2 }) },
  ],
  ['a count on a page of unknown size', 'page', { page: 2 }, { 'x-total-count': '9' }, { totalCount: 9 }],
  [
    'a count on the last page',
    'page limit',
    { page: 2, limit: 7 },
    { 'x-total-count': '9' },
    { totalCount: 9 },
  ],
  [
    'a count on page 0',
    'page',
    { page: 0 },
    { 'x-total-count': '9' },
    { totalCount: 9, ...nextPage({ page: 1 }) },
  ],
  [
    'a count after an offset',
    'skip',
    { skip: 4 },
    { 'x-total-count': '9' },
    { totalCount: 9, ...nextPage({ skip: 6 }) },
  ],
  ['a count after a cursor', 'cursor', { cursor: 'a' }, { 'x-total-count': '9' }, { totalCount: 9 }],
  ['a count without an argument', '', {}, { 'x-total-count': '9' }, { totalCount: 9, ...nextPage() }],
  ['a count of a whole list', 'page', {}, { 'x-total-count': '2' }, { totalCount: 2 }],
  ['a count that is no number', 'page', {}, { 'x-total-count': 'many' }, undefined],
  [
    'a range',
    'offset',
    { offset: 4 },
    { 'content-range': 'items 4-5/9' },
    { totalCount: 9, ...nextPage({ offset: 6 }) },
  ],
  ['the last range', 'offset', { offset: 7 }, { 'content-range': '7-8/9' }, { totalCount: 9 }],
  ['a range without a total', 'offset', {}, { 'content-range': '0-1/*' }, undefined],
  ['a range of bytes', 'offset', {}, { 'content-range': 'bytes 0-1/9' }, undefined],
])('%s', async (_, parameterNames, args, headers, expectedFacts) => {
  const { facts } = await readReply(ITEMS, { tool: createTool(parameterNames), args, headers });
  expect(facts).toEqual(expectedFacts);
});

test.each([
  ['/items?page[number]={n}', '/items?page%5Bnumber%5D=3', 'n'],
  ['https://api.example/items/{page}', '/items/3', 'page'],
])('a link is stated in the arguments of %s', async (url, target, name) => {
  const options = {
    tool: createTool(name),
    request: { url },
    args: { [name]: 2 },
    headers: createLink(target),
  };
  expect((await readReply(ITEMS, options)).facts).toEqual(nextPage({ [name]: 3 }));
});

test('a link’s credential and bound values stay out of the outcome', async () => {
  const options = {
    tool: createTool('cursor'),
    request: { query: { customer: '{{user.id}}', tenant: 'north' } },
    secrets: ['s3cret-key'],
  };
  const readFacts = async (cursor: string) => {
    const headers = createLink(`?customer=ada&tenant=north&access_token=s3cret-key&cursor=${cursor}`);
    return (await readReply(ITEMS, { ...options, headers })).facts;
  };
  expect(await readFacts('b')).toEqual(nextPage({ cursor: 'b' }));
  expect(await readFacts('b:s3cret-key')).toEqual(nextPage());
});

test('paging fields that the mapping hides stay hidden', async () => {
  const tool = { ...createTool('cursor'), output: ['items[].id'] };
  expect(await readReply({ items: ITEMS, total: 9, next_cursor: 'b' }, { tool })).toEqual({
    state: 'succeeded',
    result: JSON.stringify({ items: ITEMS }),
  });
});

test('a count of only this page’s items is not reported as the total', async () => {
  const headers = { 'x-item-count': '2', ...createLink('?page=2') };
  expect((await readReply(ITEMS, { tool: createTool('page'), headers })).facts).toEqual(
    nextPage({ page: 2 }),
  );
});
