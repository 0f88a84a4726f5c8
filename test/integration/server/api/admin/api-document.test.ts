import { readFileSync } from 'node:fs';
import { validate } from '@scalar/openapi-parser';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { describeApi } from '../../../../../scripts/api-document/describe.ts';
import { createAdminRoutes } from '../../../../../server/api/admin/routes/index.ts';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { startImporter } from '../../../../support/openapi.ts';
import { joinTeam } from '../../../../support/team.ts';

const documentText = readFileSync('docs/openapi.json', 'utf8');
const document = JSON.parse(documentText);

test('docs/openapi.json is current and valid', async () => {
  const routes = createAdminRoutes((await startAssistant()).server.services);
  expect(document, 'Run: npm run api-document').toEqual(await describeApi(routes));
  expect(await validate(documentText)).toMatchObject({ valid: true });
});

test('docs/openapi.json imports with no skipped operation, and real replies match its schemas', async () => {
  const { admin, api, importDocument, server, visit } = await startImporter();
  const { added, skipped } = await importDocument(documentText);
  expect([added.length, skipped]).toEqual([createAdminRoutes(server.services).length, []]);

  await joinTeam(server);
  await admin.post('/team/invitations', { role: 'approver' });
  await admin.put('/connections/one', { type: 'bearer', token: 'a-token' });
  await admin.put('/mcp-servers/one', { url: api.url });
  await admin.put('/webhooks/one', { url: api.url });
  await admin.post('/webhooks/one/test');
  const visitor = await visit({ abilities: [createAbility('one')] });
  await admin.put('/tools/one', { kind: 'ability', rule: { signedIn: false } });
  const call = await visitor.run('one');

  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const checkedPaths: string[] = [];
  for (const [path, { get }] of Object.entries<any>(document.paths)) {
    const schema = get?.responses[200].content['application/json']?.schema;
    if (!schema) continue;
    const id = path.startsWith('/calls') ? call.id : visitor.state.conversation;
    const { status, body } = await admin.request('GET', path.replace('{name}', 'one').replace('{id}', id));
    const expected =
      status === 200 ? schema : document.components.responses.Error.content['application/json'].schema;
    expect(
      ajv.validate({ ...expected, components: document.components }, body) || ajv.errorsText(),
      path,
    ).toBe(true);
    if (status === 200) checkedPaths.push(path);
  }
  expect(checkedPaths.length).toBeGreaterThan(20);
});
