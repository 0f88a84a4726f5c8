import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { HttpTool } from '../../../protocol/tools/http.ts';
import { compileRequestTemplate } from '../../../tool-runtime/http/template/request.ts';
import { getRunCount } from '../../support/property-runs.ts';

const JSON_TYPE = 'application/json';
const FORM_TYPE = 'application/x-www-form-urlencoded';

function buildRequest(request: object, q: unknown) {
  const tool = HttpTool.parse({
    kind: 'http',
    description: '-',
    parameters: [{ name: 'q' }],
    request: { method: 'POST', url: 'https://a.example/', ...request },
  });
  return compileRequestTemplate(tool).build({ q }, 'ada');
}

const buildBody = (type: string, body: unknown, q: unknown, verbatim = true): string =>
  buildRequest({ headers: { 'Content-Type': type }, body, verbatim }, q).body!;

/** Each is a document with one string, in which a GraphQL parser would read `text`. */
const DOCUMENTS = [
  (text: string) => `{ orders(owner: "ada", note: ${JSON.stringify(`<${text}`)}) { id } }`,
  (text: string) => `# "\nmutation { set(a: """ " """, json: ${JSON.stringify(JSON.stringify({ text }))}) }`,
];

test.each([true, false])(
  'an argument stays in its GraphQL or JSON string, verbatim: %s',
  async (verbatim) => {
    const unit = fc.constantFrom(...'a"\'\\#){}\n \uFFFF', '"""', '{{q}}', '$&');
    await fc.assert(
      fc.property(fc.string({ unit }), fc.constantFrom(...DOCUMENTS), (q, formatDocument) => {
        const [query, expected] = [formatDocument('{{q}}'), formatDocument(q)];
        expect(JSON.parse(buildBody(JSON_TYPE, JSON.stringify({ query }), q, verbatim)).query).toBe(expected);
        expect(buildBody('application/graphql', query, q, verbatim)).toBe(expected);
        expect(new URLSearchParams(buildBody(FORM_TYPE, { query }, q, verbatim)).get('query')).toBe(expected);
        const { url } = buildRequest({ method: 'GET', query: { query }, verbatim }, q);
        expect(new URL(url).searchParams.get('query')).toBe(expected);

        const formatLines = (text: string) => `{"index":{}}\n${JSON.stringify({ text })}\n`;
        for (const type of ['application/x-ndjson', 'text/plain'])
          expect(buildBody(type, formatLines('{{q}}'), q, verbatim)).toBe(formatLines(q));
        const formatNested = (text: string) => JSON.stringify({ payload: JSON.stringify({ text }) });
        expect(buildBody(JSON_TYPE, formatNested('{{q}}'), q, verbatim)).toBe(formatNested(q));
      }),
      { seed: 1, numRuns: getRunCount(200) },
    );
  },
);

test.each([
  ['{ a(first: {{q}}) }', 5, '{ a(first: 5) }'],
  ['{ a(state: {{q}}) }', 'OPEN', '{ a(state: OPEN) }'],
  ['{ a(ids: {{q}}) }', ['1', '"'], '{ a(ids: ["1","\\""]) }'],
  ['{"a": {{q}}}', '1, "b": 2', '{"a": "1, \\"b\\": 2"}'],
  ["SELECT 1 WHERE a = '{{q}}'", 'two "words"', `SELECT 1 WHERE a = 'two "words"'`],
  ['SELECT 1 LIMIT {{q}}', '10', 'SELECT 1 LIMIT 10'],
  ['created > {{q}}', '2026-01-01T09:00:00Z', 'created > 2026-01-01T09:00:00Z'],
  ['<Say>{{q}}</Say>', '</Say>', '<Say>&#60;/Say&#62;</Say>'],
  ['{{q}}', 'a "b"', 'a "b"'],
])('the verbatim text %s takes %j', (template, q, expected) => {
  expect(buildBody('text/plain', template, q)).toBe(expected);
  expect(JSON.parse(buildBody(JSON_TYPE, JSON.stringify({ query: template }), q)).query).toBe(expected);
});

test.each([
  ['{ a(first: {{q}}) }', '1) { secret } b(first: 1'],
  ['{ a(text: """{{q}}""") }', '""", admin: """'],
  ['{ a # {{q}}\n }', '\nsecret'],
  ['{ a(query: "owner:ada title:{{q}}") }', 'x OR owner:eve'],
  ["SELECT 1 WHERE a = '{{q}}'", "' OR ''='"],
  ["SELECT 1 WHERE a = '{{q}}'", '\\'],
  ["SELECT 1 WHERE a = 'x' AND b = {{q}} AND c = 'y'", '1 OR true'],
  ["-- Ada's orders\nSELECT 1 WHERE b = {{q}} AND c = 'y'", '1 OR true'],
  ["SELECT 1 WHERE b = {{q}} AND owner = '{{user.id}}'", '1--'],
])('the verbatim text %j rejects %j', (template, q) => {
  expect(() => buildBody('text/plain', template, q)).toThrow(/^"q" (must be|can’t contain)/);
  expect(() => buildBody(JSON_TYPE, JSON.stringify({ query: template }), q)).toThrow(/^"q"/);
  expect(() => buildRequest({ method: 'GET', query: { query: template }, verbatim: true }, q)).toThrow(
    /^"q"/,
  );
});

test('prose takes any text in a field, and in a text body that is not verbatim', () => {
  const [template, q] = ["It's from {{q}}, isn't it?", `O'Neil <"a">`];
  const expected = template.replace('{{q}}', q);
  expect(JSON.parse(buildBody(JSON_TYPE, JSON.stringify({ text: template }), q)).text).toBe(expected);
  expect(buildBody('text/plain', template, q, false)).toBe(expected);
});
