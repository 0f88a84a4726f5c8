// @vitest-environment happy-dom
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { enableKnownLinks, getGuardedUrl } from '../../../../widget/ui/markdown/links.ts';
import { createMarkdownWriter } from '../../../../widget/ui/markdown/writer.ts';
import { getRunCount } from '../../../support/property-runs.ts';

function renderMarkdown(parts, { isComplete = true, onDelta = (_root) => {} } = {}) {
  const root = document.createElement('div');
  const write = createMarkdownWriter(root, () => {});
  for (const part of parts) {
    write(part, false);
    onDelta(root);
  }
  if (isComplete) write('', true);
  return root;
}

const KNOWN_LINKS = [
  'https://b.example',
  ...['', 'x_(y)_z', 'm', 'c.png'].map((path) => `https://a.example/${path}`),
];

/** Returns the HTML without the wrappers and attributes that serve only layout. */
function renderOutline(text, options?) {
  const root = renderMarkdown([text], options);
  enableKnownLinks(root, KNOWN_LINKS);
  return [...root.children]
    .map((run) => run.innerHTML)
    .join('')
    .replace(/ (dir|class|target|rel|title|tabindex)="[^"]*"/g, '')
    .replace(/<\/?(div|span)>/g, '');
}

describe('Markdown syntax', () => {
  test.each([
    'Set order_id and user_id, or MAX_RETRY_COUNT.',
    'It costs $5, or $x in US$ and $.50 more.',
    'See [1] and items[0], then 2*3*4 and a * b * c.',
    'A lone ` tick, an open **mark and ~5 to ~10 days.',
    'C:\\Users\\me and #1 in the #shop.',
    '-5 degrees',
  ])('renders %j as literal text', (text) => {
    expect(renderOutline(text)).toBe(`<p>${text}</p>`);
  });

  test.each([
    [
      '**Total:** *two* _blue_ ~~red~~ `a*b*c`',
      '<p><strong>Total:</strong> <em>two</em> <em>blue</em> <del>red</del> <code>a*b*c</code></p>',
    ],
    [
      '***both*** **a *b* c** *a**b**c*',
      '<p><em><strong>both</strong></em> <strong>a <em>b</em> c</strong> <em>a<strong>b</strong>c</em></p>',
    ],
    [
      '**"Mug"**, **合计：**五 _my_var_',
      '<p><strong>"Mug"</strong>, <strong>合计：</strong>五 <em>my_var</em></p>',
    ],
    ['\\*plain\\* ``a ` b`` &lt;b&gt;', '<p>*plain* <code>a ` b</code> &lt;b&gt;</p>'],
    ['one\r\ntwo\r\n\r\n## Three ##\r\n---', '<p>one<br>two</p><h3>Three</h3><hr>'],
    [
      'At https://a.example/x_(y)_z. Or (https://b.example).',
      '<p>At <a href="https://a.example/x_(y)_z">https://a.example/x_(y)_z</a>. Or (<a href="https://b.example/">https://b.example</a>).</p>',
    ],
    [
      '[**Mug** [new]](https://a.example/m "Title")',
      '<p><a href="https://a.example/m"><strong>Mug</strong> [new]</a></p>',
    ],
    ['![Chart](https://a.example/c.png)', '<p><a href="https://a.example/c.png">Chart</a></p>'],
    [
      '[![Logo](https://a.example/l.png)](https://a.example/)',
      '<p><a href="https://a.example/">Logo</a></p>',
    ],
    ['[x](javascript:alert(1)) <img src=x>', '<p>x &lt;img src=x&gt;</p>'],
    [
      'Steps:\n1. a\n  - b\n    - c\n  - d\n\n2) e\n\nEnd',
      '<p>Steps:</p><ol start="1"><li><p>a</p><ul><li><p>b</p><ul><li><p>c</p></li></ul></li><li><p>d</p></li></ul></li><li><p>e</p></li></ol><p>End</p>',
    ],
    ['- [x] a\n\t- [ ] b', '<ul><li><p>☑ a</p><ul><li><p>☐ b</p></li></ul></li></ul>'],
    [
      '3. Run:\n   ```sh\n   a\n\n     **b**\n   ```\n4. c',
      '<ol start="3"><li><p>Run:</p>sh<pre><code>a\n\n  **b**\n</code></pre></li><li><p>c</p></li></ol>',
    ],
    ['````\n```\n> x\n```\n````\nafter', '<pre><code>```\n&gt; x\n```\n</code></pre><p>after</p>'],
    ['> a\n> - b\n\nc', '<blockquote><p>a</p><ul><li><p>b</p></li></ul></blockquote><p>c</p>'],
    [
      'Stock:\n| A | B |\n|:--|--:|\n| `x\\|y` | 1<br>2 |\n| z |\nEnd',
      '<p>Stock:</p><table><thead><tr><th>A</th><th>B</th></tr></thead><tbody><tr><td><code>x|y</code></td><td>1<br>2</td></tr><tr><td>z</td><td></td></tr></tbody></table><p>End</p>',
    ],
    [
      '| A | B |\n|---|---|\n| - | - |',
      '<table><thead><tr><th>A</th><th>B</th></tr></thead><tbody><tr><td>-</td><td>-</td></tr></tbody></table>',
    ],
    [
      'A | B\n--- | ---\n1 | 2',
      '<table><thead><tr><th>A</th><th>B</th></tr></thead><tbody><tr><td>1</td><td>2</td></tr></tbody></table>',
    ],
    ['|x| is the size of x', '<p>|x| is the size of x</p>'],
    ['42.', '<p>42.</p>'],
  ])('renders %j', (text, expected) => {
    expect(renderOutline(text)).toBe(expected);
  });

  test.each([
    ['It is **very', '<p>It is <strong>very</strong></p>'],
    ['Run `npm te', '<p>Run <code>npm te</code></p>'],
    ['Run `npm`', '<p>Run <code>npm</code></p>'],
    ['See [the mug](https://a.exa', '<p>See the mug</p>'],
    ['Text\n\n``', '<p>Text</p>'],
  ])('hides the raw syntax of the partial line %j', (text, expected) => {
    expect(renderOutline(text, { isComplete: false })).toBe(expected);
  });
});

describe('links', () => {
  test.each([
    '[x](https://a.example/m?d=1)',
    '![x](https://c.example/c.png)',
    '<mailto:a@c.example>',
    '[x](tel:4111)',
    '[x](//c.example)',
    '[x](/\\c.example)',
    '[x](/go?to=c.example)',
    '[x](/go/https://c.example)',
    '| https://c.example |',
  ])('%s has no href while it streams, nor afterwards', (text) => {
    const expectNoHref = (root) => expect(root.querySelector('[href]')).toBeNull();
    const root = renderMarkdown([...text], { onDelta: expectNoHref });
    enableKnownLinks(root, KNOWN_LINKS);
    expectNoHref(root);
    expect(getGuardedUrl(root.querySelector('a'))).toBeInstanceOf(URL);
  });

  test('a plain path on the site needs no answer from the server', () => {
    expect(renderMarkdown(['[x](/orders/7)']).querySelector('a').href).toBe(`${location.origin}/orders/7`);
  });
});

describe('long replies', () => {
  const createLines = (createLine) => Array.from({ length: 300 }, (_, index) => createLine(index)).join('\n');

  test('a code block, a table and a list keep every line', () => {
    const code = createLines((index) => `\tline ${index}`);
    expect(renderMarkdown([`~~~\n${code}\n~~~`]).querySelector('pre').textContent).toBe(`${code}\n`);
    const table = renderMarkdown([`| n |\n|-|\n${createLines((index) => `| ${index} |`)}`]);
    expect(table.querySelectorAll('table')).toHaveLength(1);
    expect(table.querySelectorAll('td')).toHaveLength(300);
    const lists = [...renderMarkdown([createLines(() => '1. item')]).querySelectorAll('ol')];
    const numbers = lists.flatMap((list) => [...list.children].map((_, index) => list.start + index));
    expect(numbers).toEqual(Array.from({ length: 300 }, (_, index) => index + 1));
  });

  test('complete lines keep their DOM nodes', () => {
    const paragraphs = new Set();
    renderMarkdown(['One.\n\n', 'Tw', 'o.\n', 'Three'], {
      onDelta: (root) => paragraphs.add(root.querySelector('p')),
    });
    expect(paragraphs.size).toBe(1);
  });

  test.each(['*', '*a ', '[', '[a](', '`` ` ', '> ', '- ', '|', 'http://', '_a*'])(
    'renders 40 kB of %j to the end',
    (unit) => {
      const text = `${unit.repeat(40_000 / unit.length)} end`;
      expect(renderMarkdown([text]).textContent).toContain('end');
    },
  );
});

describe('arbitrary text', () => {
  const fragmentArbitrary = fc.constantFrom(
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    ' ',
    '  ',
    '\t',
    'word',
    'a_b',
    'שלום',
    '😀',
    '*',
    '**',
    '_',
    '~~',
    '`',
    '```',
    '\\',
    '# ',
    '> ',
    '- ',
    '1. ',
    '---',
    '|',
    '| a | b |\n',
    '|--|:-:|\n',
    '[',
    '](',
    ')',
    '![x](',
    '[x](',
    '<',
    '>',
    'https://a.example/',
    'javascript:alert(1)',
    'JaVa\tScript:',
    '\u0001javascript:x',
    'data:text/html,x',
    'blob:x',
    '<script>',
    '<img src=x onerror=y>',
    '&#106;',
    '"',
    'Long sentence. '.repeat(90),
    'x'.repeat(1500),
    '| 1 |\n'.repeat(39),
  );
  const textArbitrary = fc
    .array(fragmentArbitrary, { maxLength: 40, size: 'max' })
    .map((pieces) => pieces.join(''));
  const partsArbitrary = fc
    .tuple(textArbitrary, fc.array(fc.nat(), { maxLength: 25, size: 'max' }))
    .map(([fullText, offsets]) => {
      const splitIndexes = [
        0,
        ...offsets.map((offset) => offset % (fullText.length + 1)).sort((a, b) => a - b),
      ];
      return splitIndexes.map((splitIndex, index) => fullText.slice(splitIndex, splitIndexes[index + 1]));
    });
  const parameters = { seed: 7, numRuns: getRunCount(300) };

  test('produces the same DOM for any split into deltas', async () => {
    await fc.assert(
      fc.property(
        partsArbitrary,
        (parts) => renderMarkdown(parts).innerHTML === renderMarkdown([parts.join('')]).innerHTML,
      ),
      parameters,
    );
  });

  test('never produces an unsafe tag, attribute or URL, while streaming or at the end', async () => {
    const allowedTags =
      /^(div|span|p|br|hr|h3|em|strong|del|code|pre|a|ul|ol|li|blockquote|table|thead|tbody|tr|th|td)$/;
    const allowedAttributes = /^(class|dir|start|tabindex|href|target|rel|title|style|role|aria-haspopup)$/;
    const isSafe = (node) =>
      allowedTags.test(node.localName) &&
      node.getAttributeNames().every((name) => allowedAttributes.test(name)) &&
      /^(https?|mailto|tel):/.test(node.getAttribute('href') ?? 'https:');
    const expectSafeNodes = (root) =>
      expect([...root.querySelectorAll('*')].filter((node) => !isSafe(node))).toEqual([]);
    await fc.assert(
      fc.property(partsArbitrary, (parts) => {
        expectSafeNodes(renderMarkdown(parts, { onDelta: expectSafeNodes }));
      }),
      { ...parameters, numRuns: getRunCount(150) },
    );
  });
});
