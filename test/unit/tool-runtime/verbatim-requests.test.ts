import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { HttpTool } from '../../../protocol/tools/http.ts';
import { compileRequestTemplate } from '../../../tool-runtime/http/template/request.ts';
import { getRunCount } from '../../support/property-runs.ts';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

const compileBody = (type: string, body: unknown, overrides: object = {}) =>
  compileRequestTemplate(
    HttpTool.parse({
      kind: 'http',
      description: '-',
      parameters: [{ name: 'q' }],
      request: {
        method: 'POST',
        url: 'https://a.example/',
        headers: { 'Content-Type': type },
        body,
        verbatim: true,
        ...overrides,
      },
    }),
  );

const readFormData = ({ body, headers }: { body?: string; headers: Record<string, string> }) =>
  new Response(body, { headers }).formData();

test.each([
  [FORM, 'a=1&b=x+y&a={{q}}&c', 'a=1&b=x+y&a=v&c', 'a=1&a=v&b=x%20y&c='],
  ['application/json', '{ "b": 1.0, "1": "{{q}}" }', '{ "b": 1.0, "1": "v" }', '{"1":"v","b":1}'],
])('only a verbatim %s body keeps its order and literal text', (type, body, verbatimText, defaultText) => {
  expect(compileBody(type, body).build({ q: 'v' }, null).body).toBe(verbatimText);
  expect(compileBody(type, body, { verbatim: undefined }).build({ q: 'v' }, null).body).toBe(defaultText);
});

test('only a verbatim query keeps a placeholder before a literal pair', () => {
  const buildUrl = (verbatim: boolean) =>
    compileBody(FORM, null, { url: '/?a={q}&b=,', query: { c: '1' }, verbatim }).build({ q: 'v' }, null).url;
  expect([buildUrl(true), buildUrl(false)]).toEqual(['/?a=v&b=,&c=1', '/?b=,&a=v&c=1']);
});

test('a missing optional argument omits its pair, part or JSON field', async () => {
  expect(compileBody(FORM, 'a=1&b={{q}}&c=2').build({}, null).body).toBe('a=1&c=2');
  expect(compileBody('application/json', '{ "a": 1, "b": {{q}} }').build({}, null).body).toBe('{"a":1}');
  const request = compileBody(MULTIPART, [{ a: '{{q}}' }, { b: '1' }]).build({}, null);
  expect([...(await readFormData(request))]).toEqual([['b', '1']]);
});

test('an argument is one value in every position', async () => {
  const json = '{"a": "<{{q}}>", "b": 1}';
  const form = compileBody(FORM, `a={{q}}&j=${json}&z`, {
    url: '/?j=%7B"a":"<{q}>","b":1%7D&a={q}',
  });
  const multipart = compileBody(MULTIPART, [{ a: '{{q}}' }, { a: json, $type: 'application/json' }]);
  const jsonLines = compileBody('application/x-ndjson', `${json}\n${json}\n`);
  const unit = fc.constantFrom(...'a"\\&=%+#é{}\n', '\r\n', '{{q}}', '{{user.id}}', '--syncanix', '$&');
  await fc.assert(
    fc.asyncProperty(fc.string({ unit }), async (q) => {
      const expected = { a: `<${q}>`, b: 1 };
      const { url, body } = form.build({ q }, 'ada');
      for (const pairs of [new URL(url, 'https://a.example').searchParams, new URLSearchParams(body)]) {
        expect(pairs.getAll('a')).toEqual([q]);
        expect(JSON.parse(pairs.get('j')!)).toEqual(expected);
      }
      const parts = (await readFormData(multipart.build({ q }, 'ada'))).getAll('a') as string[];
      expect([parts[0], JSON.parse(parts[1]!), parts.length]).toEqual([q, expected, 2]);
      const lines = jsonLines.build({ q }, 'ada').body!.trimEnd().split('\n');
      expect(lines.map((line) => JSON.parse(line))).toEqual([expected, expected]);
    }),
    { seed: 1, numRuns: getRunCount(300) },
  );
});

test.each([
  [FORM, 'owner={{user.id}}&f={{q}}', {}],
  [FORM, 'owner=ada&f={{q}}', {}],
  [MULTIPART, [{ owner: '{{user.id}}' }, { f: '{{q}}' }], {}],
  [FORM, 'f={{q}}', { url: '/?owner={user.id}' }],
  [FORM, 'owner={{user.id}}', { url: '/?f={q}' }],
  ['application/json', '{"owner": "{{user.id}}"}', { url: '/?f={q}' }],
])('an object argument can’t replace a field of %s %j', (type, body, overrides) => {
  const template = compileBody(type, body, { styles: { f: 'flat' }, ...overrides });
  expect(() => template.build({ q: { owner: 'eve' } }, 'ada')).toThrow('would replace');
});

test.each([
  [FORM, '{{q}}=1&a=2', 'name of a field'],
  [FORM, 'a={{other}}', 'not one of the tool’s parameters'],
  [FORM, 'org={{user.claims.org}}&org={{q}}', 'could override the claim'],
  ['application/json', '{"a": "{{q}}', 'Not valid JSON'],
  [MULTIPART, [{ a: '1', b: '2' }], 'one field'],
  [MULTIPART, [{ a: '1', $type: 'text/plain\r\nX: 1' }], 'one line'],
  [MULTIPART, [{ a: '1', $filename: '{{q}}' }], 'can hold a placeholder'],
])('the %s body %j is rejected', (type, body, message) => {
  expect(() => compileBody(type, body)).toThrow(message);
});
