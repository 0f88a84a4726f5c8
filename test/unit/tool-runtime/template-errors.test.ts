import { expect, test } from 'vitest';
import { HttpTool } from '../../../protocol/tools/http.ts';
import { compileRequestTemplate } from '../../../tool-runtime/http/template/request.ts';

const compileTemplate = (request: object) =>
  compileRequestTemplate(
    HttpTool.parse({
      kind: 'http',
      description: 'A tool.',
      parameters: [{ name: 'id' }],
      request: { method: 'POST', url: '/orders/{id}', ...request },
    }),
  );

test.each([
  [{ url: 'ftp://example.com/' }, 'request.url'],
  [{ query: { a: '{{undeclared}}' } }, 'request.query'],
  [{ headers: { Host: 'example.com' } }, 'request.headers.Host'],
  [{ body: '{"a": }' }, 'request.body'],
])('the invalid definition %j has an issue at %s', (request, path) => {
  expect(() => compileTemplate(request)).toThrow(
    expect.objectContaining({
      message: expect.stringContaining(`${path}: `),
      issue: { path, message: expect.not.stringContaining(path) },
    }),
  );
});

test('an invalid argument has no issue, because no field of the definition is at fault', () => {
  expect(() => compileTemplate({}).build({ id: '..' }, null)).toThrow(
    expect.objectContaining({ issue: undefined }),
  );
});
