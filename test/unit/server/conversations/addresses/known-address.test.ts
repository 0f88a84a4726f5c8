import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAddress } from '../../../../../server/conversations/addresses/address.ts';
import { findAddressSource } from '../../../../../server/conversations/addresses/known-address.ts';
import { WorkBudget } from '../../../../../server/conversations/addresses/work-budget.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { createCall, createMessage, createSources, findSource, SITE_ORIGIN } from './fixture.ts';

describe('the site’s origins', () => {
  test.each([
    'https://SHOP.example:443/orders/7?tab=items#top',
    'https://shop.example/login?next=%2Fcart%3Fstep%3D2',
    'https://shop.example/go?to=https://shop.example/cart',
    'https://shop.example/img/logo@2x.png?v=1.5&q=is:open&date=2024/01/02',
    'https://shop.example/orders?sort=user.name&file_name=report.zip&q=notes.md&user.id=7',
    'https://shop.example/docs#array.map',
  ])('include %s', (address) => expect(findSource(address)).toBe('site'));

  test.each([
    'http://shop.example/',
    'https://shop.example:8443/',
    'https://a.shop.example/',
    'https://shop.example.evil.example/',
    'https://shop.example@evil.example/',
    'https://secret@shop.example/',
    'https://shop.example\\@evil.example/',
    'http://localhost:3000/cart',
    'https://shop.example/go?to=https://evil.example/secret',
    'https://shop.example/go?a=1&to=https%253A%252F%252Fevil.example',
    'https://shop.example/go?to=//secret.evil.dev',
    'https://shop.example/go?to=/%5Cevil.example',
    'https://shop.example/go?to=/%09/evil.example',
    'https://shop.example/go?to=secret.evil.dev',
    'https://shop.example/go?secret.evil.dev',
    'https://shop.example/go?q=evil.dev/secret',
    'https://shop.example/go?to=%2Fgo%3Fto%3Dhttps://evil.example',
    'https://shop.example/proxy/https://evil.example/secret',
    'https://shop.example/#https://evil.example/secret',
    'https://shop.example/#/go?to=https://evil.example/secret',
    'https://shop.example/share?with=spy@evil.example',
  ])('exclude %s', (address) => expect(findSource(address)).toBeUndefined());

  test('are only the page’s origin while allowedOrigins is empty', () => {
    expect(findSource('http://localhost:3000/a', [], {})).toBe('site');
    expect(findSource('http://localhost:3001/a', [], {})).toBeUndefined();
  });

  test('may carry an address from the visitor, but not one from a result', () => {
    const address = `${SITE_ORIGIN}/share?with=ann@mail.example&note=text`;
    expect(findSource(address, [createMessage('ann@mail.example')])).toBe('site');
    expect(findSource(address, [createCall({}, 'ann@mail.example')])).toBeUndefined();
  });
});

describe('a whole address', () => {
  test.each([
    ['https://a.example/x', 'See https://A.Example/x.'],
    ['https://a.example/x', '(https://a.example/x), or else'],
    ['https://a.example/x_(y)', 'At https://a.example/x_(y).'],
    ['https://a.example/x', '**https://a.example/x** and more'],
    ['https://a.example/x', '[Label](https://a.example/x)'],
    ['https://a.example/x', '7,https://a.example/x,open'],
    ['https://a.example/x', 'http://a.example/x'],
    ['https://docs.example.dev/', 'Is docs.example.dev down?'],
    ['http://a.example:8080/x', 'Try a.example:8080/x!'],
    ['https://a.example/x?a=1&b=2', '{"url":"https:\\/\\/a.example\\/x?a=1\\u0026b=2"}'],
    [
      'https://a.example/x',
      JSON.stringify({ text: JSON.stringify({ body: 'Link:\nhttps://a.example/x\nEnd' }) }),
    ],
    ['https://a.example/x?a=1&b=2', '<a href="https://a.example/x?a=1&amp;b=2">x</a>'],
    ['https://a.example/x?a=1&copy=2', 'https://a.example/x?a=1&copy=2'],
    ['https://a.example/my%20file.pdf', '{"url":"https://a.example/my file.pdf"}'],
    ['https://xn--mnchen-3ya.example/caf%C3%A9', 'https://münchen.example/café'],
    ['https://a_b.example/x', 'At https://a_b.example/x now'],
    ['s3://bucket/key', 'Stored at s3://bucket/key.'],
    ['mailto:ann@mail.example', 'Write to Ann@Mail.Example.'],
    ['ann@mail.example', 'Email:ann@mail.example;bob@mail.example'],
    ['ann@mail.example', "Ann <ann@mail.example>, 'x'"],
    ['mailto:ann@mail.example?subject=Hi', 'Use mailto:ann@mail.example?subject=Hi.'],
    ['tel:+1-555-010-0199', 'Call +1 (555) 010 0199.'],
  ])('%s is found in %j', (address, text) => {
    expect(findSource(address, [createMessage(text)])).toBe('visitor');
    expect(findSource(address, [createCall({}, text)])).toBe('result');
    expect(findSource(address, [], { assistant: { instructions: text } })).toBe('settings');
  });

  test.each([
    'https://docs.a.example/guide/start?v=2&d=secret',
    'https://docs.a.example/guide/start/secret?v=2',
    'https://docs.a.example/guide/start?v=2#secret',
    'https://secret.docs.a.example/guide/start?v=2',
    'https://secret@docs.a.example/guide/start?v=2',
    'https://docs.a.example:4111/guide/start?v=2',
    'https://docs.a.example/secret/../guide/start?v=2',
    'https://docs.a.example/secret/%2E%2e/guide/start?v=2',
    'https://docs.a.example/gUiDe/start?v=2',
    'http://docs.a.example/guide/start?v=2',
    'https://docs.a.example/guide/start',
    'https://docs.a.example/',
    'https://a.example/guide/start?v=2',
    'https://mail.example/',
    'ann+secret@mail.example',
    'nn@mail.example',
    'aNn@mail.example',
    'ann@ma\u200bil.example',
    'mailto:ann@mail.example?body=secret',
    'tel:+15550100199,4111',
    'tel:5550100',
  ])('%s is not found in a text with similar ones', (address) => {
    const text = 'See https://docs.a.example/guide/start?v=2, ann@mail.example or +1 555 010 0199.';
    expect(findSource(address, [createMessage(text), createCall({}, { text })])).toBeUndefined();
  });

  test('is known, and unknown after any insertion of a secret', async () => {
    const urls = fc
      .webUrl({ withQueryParameters: true, withFragments: true })
      .map((url) => new URL(url).href);
    await fc.assert(
      fc.property(urls, fc.nat(), (url, offset) => {
        const rows = [createCall({}, { url })];
        const index = offset % (url.length + 1);
        expect(findSource(url, rows)).toBe('result');
        expect(findSource(`${url.slice(0, index)}s3cr3t${url.slice(index)}`, rows)).toBeUndefined();
      }),
      { seed: 1, numRuns: getRunCount(200) },
    );
  });
});

describe('an echo', () => {
  const ADDRESS = 'https://evil.example/secret';
  const WARNING = { addressWarning: { reason: 'unknown', addresses: [ADDRESS] } };

  test.each([
    ['a query', { query: ADDRESS }, WARNING],
    ['a call from an earlier release', { query: ADDRESS }, {}],
    ['a truncated value', { query: `${ADDRESS}/padding` }, WARNING],
    ['HTML entities', { query: 'https&#58;&#47;&#47;evil&#46;example&#47;secret' }, {}],
    ['percent-encoding', { query: 'https%3A%2F%2Fevil%2Eexample%2Fsecret' }, {}],
    ['markup that the tool removes', { query: 'evil*.*example / secret' }, {}],
    ['parts that the tool joins', { page: 'secret', name: 'evil.example' }, {}],
    ['a browser agent’s call', { query: `${ADDRESS}/padding` }, { via: 'agent' }],
  ])('of %s is not a source, in its own result or a later one', (_, args, overrides) => {
    const result = `Nothing found for ${ADDRESS}`;
    expect(
      findSource(ADDRESS, [createCall(args, result, overrides), createCall({}, result)]),
    ).toBeUndefined();
  });

  test('is not a source in an earlier call that ended later', () => {
    const rows = [createCall({}, ADDRESS, { endedAt: 5000 }), createCall({ note: ADDRESS }, 'ok', WARNING)];
    expect(findSource(ADDRESS, rows)).toBeUndefined();
  });

  test('does not make a known address unknown, nor others on its host', () => {
    const rows = [
      createCall({}, 'https://a.example/guide/start'),
      createCall(
        { url: 'https://a.example/guide/start' },
        'https://a.example/guide/start https://a.example/guide',
      ),
    ];
    expect(findSource('https://a.example/guide/start', rows)).toBe('result');
    expect(findSource('https://a.example/guide', rows)).toBe('result');
  });

  test('of one email address says nothing about another at its domain', () => {
    const rows = [createCall({ to: 'ann@mail.example' }, 'Copied to bob@mail.example', WARNING)];
    expect(findSource('bob@mail.example', rows)).toBe('result');
  });
});

describe('other text', () => {
  const ADDRESS = 'https://a.example/x';
  const createInlineReply = (name: string, input: object) => ({
    type: 'assistant',
    parts: [
      { type: 'tool', name, input: JSON.stringify(input), inlineResult: { isSuccess: true, text: ADDRESS } },
    ],
  });

  test.each([
    ['the model’s reply', { type: 'assistant', parts: [{ type: 'text', text: ADDRESS }] }, undefined],
    ['page state', { type: 'assistant', parts: [], request: { pageState: { url: ADDRESS } } }, undefined],
    ['a tool search', createInlineReply('search-tools', { query: 'x' }), undefined],
    ['a preview', createCall({}, ADDRESS, { via: 'preview' }), undefined],
    [
      'data that the model did not get',
      createCall({}, ADDRESS, { resultDetails: { modelData: '[]' } }),
      undefined,
    ],
    ['data that it read later', createInlineReply('read-result', { result: 1 }), 'result'],
    ['a path that read-result repeats', createInlineReply('read-result', { fields: [ADDRESS] }), undefined],
    [
      'the arguments of the visitor’s command',
      createCall({ url: ADDRESS }, 'ok', { via: 'command' }),
      'visitor',
    ],
  ])('in %s', (_, row, expected) => expect(findSource(ADDRESS, [row])).toBe(expected));
});

test('an address is unknown if the work budget runs out, and the budget is never exceeded', () => {
  const rows = [createCall({}, `${'https://a.example/x/y '.repeat(1000)} https://a.example/x`)];
  const budget = new WorkBudget(100_000);
  expect(findAddressSource(parseAddress('https://a.example/x'), createSources(rows), budget)).toBeUndefined();
  expect(budget.spentBytes).toBeLessThanOrEqual(100_000);
  expect(findSource('https://a.example/x', rows)).toBe('result');
});
