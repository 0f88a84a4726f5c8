import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractPageText } from '../../../../tool-runtime/replies/html-text.ts';
import { getRunCount } from '../../../support/property-runs.ts';
import { readReply } from '../../../support/replies.ts';

const type = 'text/html';

test('a page is its title and its main content', async () => {
  const html = `<!doctype html><html><head><title>Order 7 &ndash; Shop</title><style>p { color: red }</style>
    <meta name="csrf-token" content="t0ken"><script>const user = '<p>ada</p>';</script></head>
    <body><header><a href="/">Shop</a></header><div>We use cookies</div>
    <main><nav><a href="/orders">Orders</a></nav>
      <header><h1>Order <em>7</em></h1></header>
      <p>Total: <del>€30</del> €25&nbsp;net.<br>See <a href="/terms?a=1&amp;b=2">the terms</a>.</p>
      <ul><li>Paid<li><p>Sent</p></ul>
      <table><thead><tr><th>Item<th>Note<th>Count<tbody>
        <tr> <td>Mug</td> <td></td> <td><div>2</div></td> </tr>
      </table>
      <form><input type="hidden" name="_token" value="t0ken"><textarea>draft</textarea><button>Cancel</button></form>
    </main><footer>Imprint</footer></body></html>`;
  expect(await readReply(html, { type })).toEqual({
    state: 'succeeded',
    result: [
      'Title: Order 7 – Shop\n',
      '# Order 7\n',
      'Total: ~~€30~~ €25\u00a0net.\nSee the terms (/terms?a=1&b=2).\n',
      '- Paid\n\n- Sent\n\nItem | Note | Count\nMug | | 2',
    ].join('\n'),
  });
});

test.each([
  '<p hidden>x</p>',
  '<p aria-hidden="true">x</p>',
  '<p style="color: red; DISPLAY : none">x</p>',
  '<p class="alert d-none">x</p>',
  '<template><main>x</main></template>',
  '<div hidden><main>x</main></div>',
  '<dialog>x</dialog>',
  '<svg><title>x</title></svg>',
  '<!-- x -->',
  '<div role="navigation">x</div>',
  '<aside>x</aside>',
  '<select><option>x</select>',
])('%s is left out', (markup) => {
  expect(extractPageText(`${markup}<p>Text</p>`).text).toBe('Text');
});

test.each([
  ['<form action="page.aspx"><p>Text</p></form>', 'Text'],
  ['<p class="hidden md:block">Text</p>', 'Text'],
  ['<header><h1>Text</h1></header>', '# Text'],
  ['<article><footer>Text</footer></article>', 'Text'],
  ['<main></main><p>Text</p>', 'Text'],
  ['<p>One</p></syncanix-page><p>Two</p>', 'One\n\nTwo'],
  ['<table><tr><td colspan=2>Total<td>5</table>', 'Total (spans 2 columns) | 5'],
  ['<table><tr>Note<td>5</table>', 'Note | 5'],
  ['<pre>a\n  b</pre>', 'a\n  b'],
  ['<ol start="3"><li>Rinse<li>Dry</ol>', '3. Rinse\n4. Dry'],
  ['<img src="data:image/png;base64,AAAA" alt="In stock">', 'In stock'],
  ['<a href="javascript:go()">Go</a> <a href="#top">Top</a>', 'Go Top'],
  ['<a href="/out?_wpnonce=a1&amp;id=7&amp;csrf_token=b2">Out</a>', 'Out (/out?id=7)'],
  ['<a href="/cart;jsessionid=A1?x=1">Cart</a>', 'Cart (/cart?x=1)'],
])('%s reads as %j', (markup, expectedText) => {
  expect(extractPageText(markup).text).toBe(expectedText);
});

test.each([
  ['nested quotes', '<blockquote>a<br>'.repeat(50_000)],
  ['nested lists', '<ul><li>a'.repeat(50_000)],
  ['unmatched end tags', '<div>'.repeat(5_000) + '</b>'.repeat(100_000)],
  ['a huge span', `<table>${'<tr><td colspan=999999999 rowspan=999999999>a'.repeat(20_000)}`],
])('a page of %s is cut, and says so', (_, html) => {
  const { text, isTruncated } = extractPageText(html);
  expect(isTruncated).toBe(true);
  expect(text.length).toBeLessThan(html.length);
});

test('misnested markup keeps all of its text', async () => {
  const names = 'table tr td ol ul li pre a del h1 p div blockquote img br constructor'.split(' ');
  const piece = fc.constantFrom(
    '<!-- c -->',
    'word',
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`]),
  );
  await fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.constant('word')), { maxLength: 30, size: 'max' }), (pieces) => {
      const html = pieces.join('');
      expect(extractPageText(html).text.match(/word/g)).toEqual(html.match(/word/g));
    }),
    { seed: 1, numRuns: getRunCount(100) },
  );
});

test('a page without text says so', async () => {
  expect((await readReply('<div id="app"></div><script src="app.js"></script>', { type })).result).toContain(
    'no text',
  );
});

test('an error page gives the start of its text, unless a mapping withholds it', async () => {
  const html = `<html><h1>Down for maintenance</h1><p>${'Back at noon. '.repeat(100)}`;
  const { result, facts } = await readReply(html, { type, status: 503 });
  expect(result).toMatch(/^# Down for maintenance\n\nBack at noon\.[^]{400,500}…$/);
  expect(facts).toEqual({ httpStatus: 503 });
  for (const tool of [{ output: ['id'] }, { errorOutput: ['message'] }])
    expect((await readReply(html, { type, status: 503, tool })).result).toMatch(/^The reason is withheld/);
});

test('a redirect to a page has failed, and one to JSON that is labelled as HTML has not', async () => {
  expect(await readReply('<form>Sign in</form>', { type, isRedirected: true })).toEqual({
    state: 'failed',
    result: expect.stringContaining('sign-in form'),
  });
  expect((await readReply(`)]}'\n{"id":1}`, { type, isRedirected: true })).result).toBe('{"id":1}');
});
