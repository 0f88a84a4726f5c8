import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { HttpTool } from '../../../protocol/tools/http.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import { TemplateError } from '../../../tool-runtime/http/template/placeholders.ts';
import { compileRequestTemplate } from '../../../tool-runtime/http/template/request.ts';
import { listRequiredClaims } from '../../../tool-runtime/http/template/user-placeholders.ts';
import { getRunCount } from '../../support/property-runs.ts';

const ORG = '{{user.claims.org}}';
const ORIGIN = 'https://api.example.com';
const FORM = { 'Content-Type': 'application/x-www-form-urlencoded' };

/** The tool's schema accepts any argument, beside the declared `names`. */
const defineTool = (request: object, names = ['value']) =>
  HttpTool.parse({
    kind: 'http',
    description: 'A tool.',
    inputSchema: {
      properties: Object.fromEntries(names.map((name) => [name, {}])),
      additionalProperties: true,
    },
    request: { method: 'POST', url: `${ORIGIN}/`, ...request },
  });

const buildRequest = (request: object, args = {}, claims: Record<string, unknown> | null = { org: 'acme' }) =>
  compileRequestTemplate(defineTool(request)).build(args, 'ada', claims);

test.each([
  ['org', { org: 'acme' }],
  ['custom:org', { 'custom:org': 'acme' }],
  [
    'https://example.com/key/a9F3kQ7zX1mB5vT2wL8/org?v=1',
    { 'https://example.com/key/a9F3kQ7zX1mB5vT2wL8/org?v=1': 'acme' },
  ],
  ['app.org.id', { app: { org: { id: 'acme' } } }],
  ['app.org', { 'app.org': 'acme', app: { org: 'other' } }],
  ['orgs.0', { orgs: ['acme', 'other'] }],
])('the claim %s fills the path, the query, a header and the body', (name, claims) => {
  const placeholder = `{{ user.claims.${name} }}`;
  const request = {
    url: `${ORIGIN}/${placeholder}/{user.claims.${name}}?a=${placeholder}`,
    query: { b: placeholder },
    headers: { 'X-Org': placeholder },
    body: `{ "org": ${placeholder} }`,
  };
  expect(buildRequest(request, {}, claims)).toMatchObject({
    url: `${ORIGIN}/acme/acme?a=acme&b=acme`,
    headers: { 'x-org': 'acme' },
    body: '{"org":"acme"}',
  });
  expect(listRequiredClaims(defineTool(request).request)).toEqual([name]);
  expect(findCredentials('tools', defineTool(request))).toEqual([]);
});

test.each([0, 42, false])('the claim %j keeps its type as a whole JSON value', (org) => {
  expect(buildRequest({ url: `/${ORG}`, body: { org: ORG } }, {}, { org })).toMatchObject({
    url: `/${org}`,
    body: `{"org":${org}}`,
  });
});

test.each([[undefined], [null], [''], [' '], [[]], [['a']], [{ id: 'a' }], [2 ** 53]])(
  'the claim %j fails the call, and does not omit its field',
  (org) => {
    for (const request of [{ query: { org: ORG } }, { headers: { org: ORG } }, { body: { org: ORG } }])
      expect(() => buildRequest(request, {}, { org })).toThrow('no usable claim "org"');
  },
);

test('an inherited property is not a claim', () => {
  expect(() => buildRequest({ query: { org: '{{user.claims.constructor.name}}' } })).toThrow(TemplateError);
});

test('any text in a claim is sent as one value, or fails the call', async () => {
  const fragments = fc.constantFrom(
    '/',
    '\\',
    '.',
    '..',
    '?',
    '#',
    '&',
    '=',
    '@',
    '%2e',
    '"',
    '\n',
    '{{value}}',
    'a',
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fragments, minLength: 1, maxLength: 5 }), async (org) => {
      const request = { url: `/${ORG}/invoices`, query: { org: ORG }, body: { org: ORG } };
      let built;
      try {
        built = buildRequest(request, { value: 'x' }, { org });
      } catch (error) {
        expect(error).toBeInstanceOf(TemplateError);
        expect(org).toMatch(/\.|^\s+$/);
        return;
      }
      const url = new URL(built.url, ORIGIN);
      expect(url.origin).toBe(ORIGIN);
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', org, 'invoices']);
      expect([...url.searchParams]).toEqual([['org', org]]);
      expect(JSON.parse(built.body!)).toEqual({ org });
    }),
    { seed: 1, numRuns: getRunCount(200) },
  );
});

test('an argument can neither supply a claim nor expand one', () => {
  const args = { 'user.claims.org': 'other', value: '{{user.claims.email}}' };
  expect(buildRequest({ url: `/${ORG}` }, args, { org: 'acme', email: 'private' })).toMatchObject({
    url: '/acme',
    body: '{"value":"{{user.claims.email}}"}',
  });
});

test.each([
  ['a query pair', { method: 'GET', query: { org: ORG } }, { ORG: 'other' }],
  ['a JSON field beside a pinned query', { query: { org: ORG } }, { org: 'other' }],
  ['a form field beside a pinned query', { query: { org: ORG }, headers: FORM }, { 'org[]': 'other' }],
  [
    'a whole body beside a pinned query',
    { query: { org: ORG }, body: '{{value}}' },
    { value: { org: 'other' } },
  ],
  [
    'a flat query beside a pinned body',
    { query: { filter: '{{value}}' }, styles: { filter: 'flat' }, body: { org: ORG } },
    { value: { org: 'other' } },
  ],
])('an argument can’t override a claim through %s', (_, request, args) => {
  expect(() => buildRequest(request, args)).toThrow('would replace the request’s own "org"');
});

test('an argument is not merged into a body that has a claim', () => {
  expect(buildRequest({ body: { org: ORG } }, { org: 'other' }).body).toBe('{"org":"acme"}');
});

test('a claim may be repeated under one name', () => {
  expect(buildRequest({ query: { org: ORG }, body: { org: ORG } }).url).toBe(`${ORIGIN}/?org=acme`);
});

test.each([
  { query: { q: `org:${ORG} {{value}}` } },
  { headers: { scope: `${ORG}/{{value}}` } },
  { query: { q: 'owner:{{user.id}} {{value}}' } },
])('leaving out an argument does not remove the restriction from %j', (request) => {
  expect(() => buildRequest(request)).toThrow('"value" needs a value');
});

test.each([
  [{ url: `https://${ORG}.example.com/` }, 'request.url'],
  [{ url: `${ORIGIN}${ORG}` }, 'request.url'],
  [{ url: `/?org=${ORG}`, query: { Org: '{{value}}' } }, 'request.query'],
  [{ query: { org: ORG }, body: { org: '{{value}}' } }, 'request.body'],
  [{ headers: { 'X-Org': ORG, x_org: '{{value}}' } }, 'request.headers'],
  [{ headers: FORM, body: 'org=%7B%7Buser.claims.org%7D%7D' }, 'request.body'],
])('the definition %j is rejected at %s', (request, path) => {
  expect(() => compileRequestTemplate(defineTool(request))).toThrow(`${path}: `);
});

test('a parameter can’t have the name of a claim placeholder', () => {
  expect(() => compileRequestTemplate(defineTool({}, ['user.claims.org']))).toThrow('can’t be a parameter');
});

test('a dot segment is rejected after a literal "&" in the path', () => {
  expect(() => buildRequest({ url: `${ORIGIN}/r&d/{value}/items` }, { value: '..' })).toThrow('can’t be "."');
});
