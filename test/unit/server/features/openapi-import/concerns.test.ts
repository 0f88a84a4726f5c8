import { expect, test } from 'vitest';
import { findConcern } from '../../../../../server/features/openapi-import/concerns.ts';
import { parseApiDocument } from '../../../../../server/features/openapi-import/document.ts';
import { findSecretField } from '../../../../../server/features/openapi-import/secret-fields.ts';
import {
  createObjectSchema,
  createOpenApiDocument,
  createSchemaRef,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';

test.each([
  ['/orgs/{org}/runners/registration-token', '', 'secrets', 'path', 'token'],
  ['/user/keys/{id}', '', 'secrets', 'path', 'keys'],
  ['/v1/apiKeys', '', 'secrets', 'path', 'api keys'],
  ['/repos/{repo}/hooks', '', 'secrets', 'path', 'hooks'],
  ['/admin/secrets', '', 'secrets', 'path', 'secrets'],
  ['/me/access', 'getClientCredentials', 'secrets', 'name', 'credentials'],
  ['/admin/users', '', 'administration', 'path', 'admin'],
  ['/admin.teams.list', '', 'administration', 'path', 'admin'],
  ['/users/{id}/session', 'impersonateUser', 'administration', 'name', 'impersonate'],
  ['/api/users/', '', 'administration', 'path', 'users'],
  ['/api/users/groups/{id}/', '', 'administration', 'path', 'users/groups'],
  ['/api/users/permissions/', '', 'administration', 'path', 'permissions'],
  ['/api/core/background-tasks/{id}/stop/', '', 'administration', 'path', 'background tasks'],
  ['/collections/{name}/cluster', '', 'administration', 'path', 'cluster'],
  ['/collections/{name}/snapshots', '', 'administration', 'path', 'snapshots'],
  ['/accounts/{id}/auditLogs', '', 'administration', 'path', 'audit logs'],
])('%s %s is about %s', (path, name, kind, location, text) => {
  expect(findConcern({ method: 'GET', path, names: [name], isDeprecated: true })).toEqual({
    kind,
    evidence: { in: location, text },
  });
});

test.each([
  ['/invitations/{token}', 'getInvitationByToken'],
  ['/labels/{key}', 'Get a label key'],
  ['/changes/startPageToken', ''],
  ['/usage', 'getTokenUsage'],
  ['/keyboards', 'listSecretaries'],
  ['/badminton/courts', 'List administrative regions'],
  ['/users/{username}', ''],
  ['/users/me', ''],
  ['/teams/{id}/users', ''],
  ['/virtualization/clusters/', ''],
  ['/virtualization/cluster-types/', ''],
])('%s %s is no concern, unless it is deprecated', (path, name) => {
  expect(
    [false, true].map((isDeprecated) => findConcern({ method: 'GET', path, names: [name], isDeprecated })),
  ).toEqual([undefined, { kind: 'deprecated' }]);
});

test('a write to an account is about administration, unlike a read of its profile', () => {
  const traits = { method: 'PATCH', path: '/users/{id}', names: [], isDeprecated: false };
  expect(findConcern(traits)?.kind).toBe('administration');
});

const schemas = {
  Hook: createObjectSchema({ parent: createSchemaRef('Hook'), authorization_header: STRING_SCHEMA }),
  Node: createObjectSchema({ children: { type: 'array', items: createSchemaRef('Node') } }),
};
const document = parseApiDocument(JSON.stringify(createOpenApiDocument({}, { components: { schemas } })));

test.each([
  [{ items: { type: 'array', items: { allOf: [createSchemaRef('Hook')] } } }, 'items.authorization_header'],
  [{ clientSecret: STRING_SCHEMA }, 'clientSecret'],
  [{ pin: { type: 'string', format: 'password' } }, 'pin'],
  [{ broken: createSchemaRef('Missing'), preshared_key: STRING_SCHEMA }, 'preshared_key'],
  [{ nextPageToken: STRING_SCHEMA, key: STRING_SCHEMA, token_type: STRING_SCHEMA }, undefined],
  [{ token: { type: 'string', description: 'Selects the next page.' } }, undefined],
  [{ password: { type: 'string', writeOnly: true }, has_password: { type: 'boolean' } }, undefined],
  [{ total_tokens: { type: 'integer' }, tree: createSchemaRef('Node') }, undefined],
])('the secret field of %j is %s', (properties, expected) => {
  expect(findSecretField(document, createObjectSchema(properties))).toBe(expected);
});
