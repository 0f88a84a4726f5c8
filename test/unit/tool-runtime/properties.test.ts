import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { TemplateError } from '../../../tool-runtime/http/template/placeholders.ts';
import { compileRequestTemplate } from '../../../tool-runtime/http/template/request.ts';
import { readJsonReply } from '../../../tool-runtime/replies/json-reply.ts';
import { mapOutput } from '../../../tool-runtime/replies/mapping.ts';
import { maskSecrets, MASK } from '../../../tool-runtime/relay/mask.ts';
import { HttpTool } from '../../../protocol/tools/http.ts';
import { getRunCount } from '../../support/property-runs.ts';

fc.configureGlobal({ seed: 20_260_728, numRuns: getRunCount(1_000) });
// Unit test files share their modules.
afterAll(() => fc.resetConfigureGlobal());

const SPECIAL_STRINGS = [
  ...'/\\.?#&=;:@%+"\'<>{}[] \t\r\n\0',
  '..',
  '//',
  '%2e',
  '%2F',
  '{{user.id}}',
  '{{other}}',
  '{value}',
  '$&',
  '--syncanix',
  'ą',
  '😀',
];
const text = fc.string({
  unit: fc.oneof(fc.constantFrom(...SPECIAL_STRINGS), fc.string({ unit: 'binary', maxLength: 2 })),
  maxLength: 6,
});
const json = fc
  .jsonValue({ maxDepth: 3, stringUnit: 'binary' })
  .map((value) => JSON.parse(JSON.stringify(value)));

/** Returns a function that builds the request for a value, or returns undefined if the value is rejected. */
function compileTemplate(request: object) {
  const { build } = compileRequestTemplate(
    HttpTool.parse({
      kind: 'http',
      description: 'A tool.',
      parameters: [{ name: 'value' }, { name: 'other' }],
      request: { method: 'POST', url: 'https://api.example/', ...request },
    }),
  );
  return (value: unknown) => {
    try {
      return build({ value, other: 'other' }, 'ada');
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
    }
  };
}

describe('templating', () => {
  test.each(['https://api.example/a/{value}/b', '/{value}/a/b'])(
    'a value is one segment of the path %s',
    async (url) => {
      const buildRequest = compileTemplate({ url });
      const segments = url.replace('https://api.example', '').split('/');
      await fc.assert(
        fc.property(text, (value) => {
          const request = buildRequest(value);
          if (!request) {
            expect(value).toMatch(/^\s*$|\./);
            return;
          }
          const { origin, pathname, search, hash } = new URL(request.url, 'https://api.example');
          expect([origin, search, hash]).toEqual(['https://api.example', '', '']);
          expect(pathname.split('/').map(decodeURIComponent)).toEqual(
            segments.map((segment) => (segment === '{value}' ? value : segment)),
          );
        }),
      );
    },
  );

  test('text is one pair of a query, and one field of a form', async () => {
    const fields = { note: '<{{value}}>', customer: '{{user.id}}' };
    const requestBuilders = ['application/x-www-form-urlencoded', 'multipart/form-data'].map((type) =>
      compileTemplate({ query: fields, body: fields, headers: { 'content-type': type } }),
    );
    await fc.assert(
      fc.asyncProperty(text, fc.constantFrom(...requestBuilders), async (value, buildRequest) => {
        const { url, headers, body } = buildRequest(value)!;
        const pairs = [
          ['note', `<${value}>`],
          ['customer', 'ada'],
        ];
        expect([...new URL(url).searchParams]).toEqual(pairs);
        expect([...(await new Response(body, { headers }).formData())]).toEqual(pairs);
      }),
    );
  });

  test('no value adds a pair with the name of a template field', async () => {
    const key = fc.oneof(
      text,
      fc.constantFrom('customer', 'Customer', 'customer[]', ' customer', 'customer[0]'),
    );
    await fc.assert(
      fc.property(
        fc.dictionary(key, json),
        fc.constantFrom('flat', 'brackets', 'comma', 'json'),
        (value, style) => {
          const request = compileTemplate({
            query: { filter: '{{value}}', customer: '{{user.id}}' },
            styles: { filter: style },
          })(value);
          fc.pre(!!request);
          expect(
            [...new URL(request!.url).searchParams].filter(([name]) => /^\s*customer($|\[)/i.test(name)),
          ).toEqual([['customer', 'ada']]);
        },
      ),
    );
  });

  test('text is one header, or is rejected for a control character', async () => {
    const buildRequest = compileTemplate({ method: 'GET', headers: { 'x-note': '<{{value}}>' } });
    await fc.assert(
      fc.property(text, (value) => {
        const request = buildRequest(value);
        if (!request) {
          expect(value).toMatch(/\p{Cc}/u);
          return;
        }
        const headers = new Headers(request.headers);
        expect([...headers.keys()]).toEqual(['accept', 'x-note']);
        expect(Buffer.from(headers.get('x-note')!, 'latin1').toString()).toBe(`<${value}>`);
      }),
    );
  });

  test.each([{ a: ['{{value}}'], by: '{{user.id}}' }, '{"a": [{{value}}], "by": "{{user.id}}"}'])(
    'any value reaches the body %j unchanged',
    async (body) => {
      const buildRequest = compileTemplate({ body });
      await fc.assert(
        fc.property(fc.oneof(text, json), (value) => {
          expect(JSON.parse(buildRequest(value)!.body!)).toEqual({ a: [value], by: 'ada' });
        }),
      );
    },
  );
});

describe('mapping', () => {
  // Keys with a common prefix, and one that every object inherits.
  const key = fc.constantFrom('a', 'ab', 'b', 'constructor');
  const paths = fc.array(
    fc.array(key, { minLength: 1, maxLength: 3 }).map((keys) => keys.join('.')),
    { minLength: 1, maxLength: 4 },
  );
  const { record } = fc.letrec((tie) => ({
    record: fc.dictionary(key, tie('value'), { noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.integer(), text, fc.constant(null)),
      tie('record'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));

  /** Each primitive value with its dotted path, in order. */
  const listLeaves = (value: any, path = ''): [string, unknown][] =>
    value === null || typeof value !== 'object'
      ? [[path, value]]
      : Object.entries(value).flatMap(([name, child]) =>
          listLeaves(child, Array.isArray(value) ? path : `${path}${name}.`),
        );

  test('exactly the values under the listed paths are kept, and mapping is idempotent', async () => {
    await fc.assert(
      fc.property(record, paths, (responseBody, outputPaths) => {
        const mapped = mapOutput(JSON.stringify(responseBody), outputPaths)!;
        const groupByPath = (leaves: [string, unknown][]) => Map.groupBy(leaves, ([path]) => path);
        expect(groupByPath(listLeaves(JSON.parse(mapped)))).toEqual(
          groupByPath(
            listLeaves(responseBody).filter(([path]) =>
              outputPaths.some((outputPath) => path.startsWith(`${outputPath}.`)),
            ),
          ),
        );
        expect(mapOutput(mapped, outputPaths)).toBe(mapped);
      }),
    );
  });

  test('fields are in the order of their paths, at each level', () => {
    const responseBody = '[{"url":"/1","user":{"id":2,"name":"Ada"},"title":"Slow"}]';
    expect(mapOutput(responseBody, ['title', '[].user.name', '[].url', '[].user.id'])).toBe(
      '[{"title":"Slow","user":{"name":"Ada","id":2},"url":"/1"}]',
    );
  });

  test('with no paths, any JSON value is kept whole', async () => {
    await fc.assert(
      fc.property(json, (responseBody) => {
        expect(readJsonReply(JSON.stringify(responseBody, null, 2))?.json).toBe(JSON.stringify(responseBody));
      }),
    );
  });

  test('a number keeps every digit', async () => {
    await fc.assert(
      fc.property(fc.stringMatching(/^-?(0|[1-9]\d{0,30})(\.\d{1,30})?(e[+-]?\d{1,3})?$/), (digits) => {
        expect(mapOutput(`[{"a": ${digits}, "b": 1}]`, ['[].a'])).toBe(`[{"a":${digits}}]`);
      }),
    );
  });
});

test('a secret is masked in each encoding that an API may echo it in', async () => {
  const applyTwice = (encode: (text: string) => string) => (plain: string) => encode(encode(plain));
  const escapeJson = (plain: string) => JSON.stringify(plain).slice(1, -1).replaceAll('/', '\\/');
  const encodings = [
    String,
    escapeJson,
    applyTwice(escapeJson),
    encodeURIComponent,
    applyTwice(encodeURIComponent),
    (plain: string) => new URLSearchParams({ '': plain }).toString().slice(1),
    (plain: string) => plain.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`),
    ...(['base64url', 'hex'] as const).map((name) => (plain: string) => Buffer.from(plain).toString(name)),
  ];
  await fc.assert(
    fc.property(
      fc.string({ minLength: 8, maxLength: 40 }),
      fc.constantFrom(...encodings),
      (middle, encode) => {
        const secret = `s${middle}t`;
        expect(maskSecrets(`« ${encode(secret)} »`, [secret])).toBe(`« ${MASK} »`);
      },
    ),
  );
});
