import { expect, test } from 'vitest';
import { convertOperation } from '../../../../../server/features/openapi-import/convert-operation.ts';
import {
  findCommonNames,
  omitCredentialParameters,
} from '../../../../../server/features/openapi-import/credential-parameters.ts';
import { parseApiDocument } from '../../../../../server/features/openapi-import/document.ts';
import { listOperations } from '../../../../../server/features/openapi-import/operations.ts';
import { createOpenApiDocument, STRING_SCHEMA } from '../../../../support/openapi-documents.ts';

const AUTHENTICATION = { description: 'Authentication token. Requires scope: `invites:write`' };

/** Converts a Swagger 2 operation. `parameter` is named `token` and is required, unless it says otherwise. */
function convertWith(parameter: object, path = '/chat.post') {
  const parameters = [{ name: 'token', type: 'string', required: true, ...parameter }];
  const source = createOpenApiDocument({ [path]: { post: { parameters } } }, { openapi: '2.0' });
  const document = parseApiDocument(JSON.stringify(source));
  return convertOperation(document, listOperations(document)[0]!, { baseUrl: '/api', documentUrl: null });
}

const createBodyParameter = (overrides = {}) => ({
  in: 'body',
  name: 'body',
  schema: { properties: { token: STRING_SCHEMA, text: STRING_SCHEMA }, required: ['token'], ...overrides },
});

const omitCredentials = (tool, context = {}) =>
  omitCredentialParameters(tool, {
    hasCredential: true,
    connectionFields: [],
    commonNames: new Set(),
    boundNames: [],
    ...context,
  }).tool;

test.each([
  ['a header', { in: 'header' }, {}],
  ['the query', { in: 'query' }, {}],
  ['a form', { in: 'formData' }, {}],
  ['a cookie', { in: 'cookie' }, {}],
  ['a JSON body', createBodyParameter(), {}],
  ['a body with further fields', createBodyParameter({ additionalProperties: true }), {}],
  ['a body that is one argument', createBodyParameter({ required: ['token', 'other'] }), {}],
  [
    'a described form field',
    { in: 'formData', required: false, ...AUTHENTICATION },
    { hasCredential: false },
  ],
  ['an access token', { in: 'query', name: 'access_token', required: false }, { hasCredential: false }],
  ['most operations', { in: 'query', required: false }, { commonNames: new Set(['token']) }],
  [
    'the connection’s own field',
    { in: 'query', name: 'shop' },
    { connectionFields: [{ in: 'query', name: 'Shop' }] },
  ],
])('the credential in %s is no argument', (_, parameter, context) => {
  const { inputSchema, request } = omitCredentials(convertWith(parameter), context);
  expect(JSON.stringify([inputSchema, request])).not.toMatch(/token|shop/);
});

test.each([
  ['a path parameter', { in: 'path', ...AUTHENTICATION }, '/files/{token}', {}],
  [
    'a paging token',
    { in: 'query', description: 'The token of the next page' },
    '/a',
    { commonNames: new Set(['token']) },
  ],
  ['a named paging token', { in: 'query', name: 'pageToken' }, '/a', {}],
  ['an optional token without a description', { in: 'query', required: false }, '/a', {}],
  ['a currency', { in: 'query', description: 'The symbol, such as USDC' }, '/prices', {}],
  ['an invitation', createBodyParameter(), '/invitations/accept', {}],
  ['another system’s token', { in: 'formData', name: 'auth_token' }, '/repos/migrate', {}],
  ['a key', { in: 'query', name: 'key' }, '/labels', {}],
  ['a token without a credential beside it', { in: 'query' }, '/a', { hasCredential: false }],
  ['a bound argument', { in: 'query', ...AUTHENTICATION }, '/a', { boundNames: ['token'] }],
])('%s stays an argument', (_, parameter, path, context) => {
  const tool = convertWith(parameter, path);
  expect(omitCredentials(tool, context)).toBe(tool);
});

test('a name is common if most operations have it, in any location', () => {
  const tools = [{ in: 'header' }, { in: 'query' }, { in: 'formData' }, { in: 'query', name: 'page' }].map(
    (parameter) => convertWith(parameter),
  );
  expect([...findCommonNames(tools)]).toEqual(['token']);
});
