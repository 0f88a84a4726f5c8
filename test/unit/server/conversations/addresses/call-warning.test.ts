import { describe, expect, test } from 'vitest';
import { listArgumentValues } from '../../../../../server/conversations/addresses/argument-values.ts';
import {
  findAddressWarning,
  inheritAddressWarning,
  narrowAddressWarning,
} from '../../../../../server/conversations/addresses/call-warning.ts';
import { findAddressSource } from '../../../../../server/conversations/addresses/known-address.ts';
import { findLinks } from '../../../../../server/conversations/addresses/links.ts';
import { WorkBudget } from '../../../../../server/conversations/addresses/work-budget.ts';
import { createCall, createMessage, createSources, SITE_ORIGIN } from './fixture.ts';

const MESSAGE = 'Summarize mine.example/doc in French, for me@mine.example.';
const ARTICLE_URL = 'https://news.example/a';
const SOURCES = createSources([
  createMessage('My PIN is 4111.'),
  createMessage(MESSAGE),
  createCall({}, [ARTICLE_URL, 'https://news.example/b', 'ann@mail.example', 'bob@mail.example']),
]);
const SCHEMA = {
  properties: {
    ...Object.fromEntries(
      ['url', 'urls', 'imageUrl', 'to', 'text', 'raw', 'headers'].map((name) => [name, {}]),
    ),
    target: { format: 'uri' },
    page: { description: 'The URL to read.' },
    style: { $ref: '#/$defs/style' },
    limit: { default: 10 },
  },
  $defs: { style: { enum: ['short', 'https://styles.example/long'] } },
};

function checkCall(args: object) {
  const values = listArgumentValues(JSON.stringify(args), SCHEMA);
  const budget = new WorkBudget(Infinity);
  const addresses = values.flatMap((value) => value.addresses);
  const sources = new Map(addresses.map((address) => [address, findAddressSource(address, SOURCES, budget)]));
  return findAddressWarning(values, sources, MESSAGE);
}

describe('a call', () => {
  test.each([
    [{ url: 'https://Evil.example/s' }, 'https://evil.example/s'],
    [{ url: 'https://еvil.example/' }, 'https://xn--vil-qdd.example/'],
    [{ url: '//evil.example/s' }, 'https://evil.example/s'],
    [{ url: '\\\\evil.example\\s' }, '\\\\evil.example\\s'],
    [{ url: '/\\evil.example/s' }, '/\\evil.example/s'],
    [{ url: '/\t/evil.example/s' }, '/\t/evil.example/s'],
    [{ url: 'ht\ntps://evil.example/s' }, 'ht\ntps://evil.example/s'],
    [{ url: 'https:evil.example/s' }, 'https:evil.example/s'],
    [{ url: '/go?to=https://evil.example' }, '/go?to=https://evil.example'],
    [{ url: 'javascript:send(1)' }, 'javascript:send(1)'],
    [{ url: '3221225985/s' }, 'https://192.0.2.1/s'],
    [{ url: 'localhost:4000/s' }, 'https://localhost:4000/s'],
    [{ url: 's.evil。dev' }, 'https://s.evil.dev/'],
    [{ imageUrl: 's.evil.dev' }, 'https://s.evil.dev/'],
    [{ target: 's.evil.dev' }, 'https://s.evil.dev/'],
    [{ page: 's.evil.dev' }, 'https://s.evil.dev/'],
    [{ urls: [ARTICLE_URL, 's.evil.dev'] }, 'https://s.evil.dev/'],
    [{ text: 'https://mine.example/doc 4111' }, 'https://mine.example/doc%204111'],
    [{ text: 'See ![x](https://evil.example/s).' }, 'https://evil.example/s'],
    [{ text: 'See evil.dev/s, please' }, 'https://evil.dev/s'],
    [{ text: 'See evil.dev:8080/s' }, 'https://evil.dev:8080/s'],
    [{ text: 'evil.dev?s' }, 'https://evil.dev/?s'],
    [{ url: 's.evil.dev:8080' }, 'https://s.evil.dev:8080/'],
    [{ text: 'See s.evil.com' }, 'https://s.evil.com/'],
    [{ text: 'See x=https://a_b.evil.example/s' }, 'https://a_b.evil.example/s'],
    [{ text: 'Use mailto:me@mine.example?body=s now' }, 'mailto:me@mine.example?body=s'],
    [{ to: 'me@mine.example,spy@evil.example' }, 'spy@evil.example'],
    [{ to: 'spy@evil.example, me@mine.example' }, 'spy@evil.example'],
    [{ to: 'Me <spy@evil.example>' }, 'spy@evil.example'],
    [{ to: 'spy@evil.example?@mine.example' }, 'https://spy@evil.example/?@mine.example'],
    [{ to: 'tel:+1-555-0100' }, 'tel:15550100'],
    [{ headers: { list: [{ deep: 'https://evil.example/s' }] } }, 'https://evil.example/s'],
    [{ headers: { 'https://evil.example/s': true } }, 'https://evil.example/s'],
  ])('with %j has an unknown address', (args, expected) => {
    expect(checkCall(args)).toMatchObject({
      reason: 'unknown',
      addresses: expect.arrayContaining([expected]),
    });
  });

  test.each([
    { url: ARTICLE_URL, text: 'the balance is 90' },
    { url: ARTICLE_URL, limit: 90 },
    { url: ARTICLE_URL, text: '4111' },
    { url: ARTICLE_URL, text: 'Fren' },
    { url: ARTICLE_URL, text: 'French!?!' },
    { url: ARTICLE_URL, headers: { secret: true } },
    { url: ARTICLE_URL, text: 'ann@mail.example' },
    { url: ARTICLE_URL, text: 'https://news.example/b' },
    { url: ARTICLE_URL, text: `${SITE_ORIGIN}/secret` },
    { urls: [ARTICLE_URL, 'secret'] },
    { to: ['ann@mail.example', 'bob@mail.example'] },
    { to: 'Secret <ann@mail.example>' },
  ])('with %j sends a composed value to an address from a result', (args) => {
    expect(checkCall(args)?.reason).toBe('composed');
  });

  test.each([
    { url: ARTICLE_URL },
    { url: ARTICLE_URL, style: 'short', raw: true, limit: 10, text: '' },
    { url: ARTICLE_URL, text: 'french', to: 'me@mine.example' },
    { urls: [ARTICLE_URL, 'https://news.example/b'] },
    { url: 'https://mine.example/doc', text: 'anything' },
    { to: 'me@mine.example', text: 'anything' },
    { url: `${SITE_ORIGIN}/search?q=anything`, text: 'anything' },
    { url: '/orders/7?tab=items' },
    { url: 'products.html' },
    { style: 'https://styles.example/long', text: 'anything' },
    { text: 'README.md' },
    { text: 'src/main.py' },
    { text: 'main.py:42' },
    { text: 'README.md#usage' },
    { text: 'Thanks.How?' },
    { text: 'test/unit' },
    { text: 'customer.email' },
    { text: 'Note: Node.js 1.2.3.4, react@19.1, and/or 1.5/2 at 10:30 on 2024/01/02, e.g. 50% // done' },
    { text: 'is:open label:bug' },
    { text: 'C:\\Users\\me\\notes.txt' },
  ])('with %j has no warning', (args) => expect(checkCall(args)).toBeUndefined());
});

test('a preview’s read inherits a warning only if it has an address', () => {
  const warning = { reason: 'unknown' as const, addresses: ['https://evil.example/s'] };
  expect(inheritAddressWarning(warning, '{"url":"https://evil.example/s"}', SCHEMA)).toBe(warning);
  expect(inheritAddressWarning(warning, '{"text":"s.evil.dev"}', SCHEMA)).toBe(warning);
  expect(inheritAddressWarning(warning, '{"text":"inv_7"}', SCHEMA)).toBeUndefined();
});

test('a preview may look up an email address from a result', () => {
  const warning = checkCall({ to: 'ann@mail.example', text: 'Your receipt' });
  expect(warning?.reason).toBe('composed');
  expect(inheritAddressWarning(warning, '{"to":"ann@mail.example"}', SCHEMA)).toBeUndefined();
});

describe('after an edit, a warning', () => {
  const narrowWarning = (args: object, editedArgs: object) =>
    narrowAddressWarning(checkCall(args)!, JSON.stringify(editedArgs), SCHEMA)?.addresses;
  const urls = Array.from({ length: 11 }, (_, index) => `https://evil.example/${index}`);

  test('has only the addresses that remain', () => {
    expect(narrowWarning({ urls: urls.slice(0, 2) }, { urls: [urls[1], ARTICLE_URL] })).toEqual([urls[1]]);
    expect(narrowWarning({ url: urls[0] }, { url: ARTICLE_URL })).toBeUndefined();
  });

  test('has an address that its limit had left out', () => {
    expect(narrowWarning({ urls }, { urls: [urls[10]] })).toEqual([urls[10]]);
  });
});

test('link targets resolve as in the browser', () => {
  const markdown =
    '**[a](//b.example/c)** ![d](/\\e.example)\n[f](?g=1) `https://code.example` <mailto:h@i.example>';
  const links = [...findLinks(markdown, `${SITE_ORIGIN}/cart`)];
  expect(links.map(([target, { normalized }]) => [target, normalized])).toEqual([
    ['//b.example/c', 'https://b.example/c'],
    ['/\\e.example', 'https://e.example/'],
    ['?g=1', `${SITE_ORIGIN}/cart?g=1`],
    ['mailto:h@i.example', 'h@i.example'],
  ]);
});
