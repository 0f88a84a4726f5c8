import { expect, test } from 'vitest';
import { MASK } from '../../../../../tool-runtime/relay/mask.ts';
import { applyCatalogFile } from '../../../../../server/features/catalog-file/apply.ts';
import { exportCatalog } from '../../../../../server/features/catalog-file/format.ts';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { closeAfterTest, startAssistant } from '../../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../../support/http.ts';

const SECRET = 'q7Zt4Xw9Lm2Rb8Vc';
const model = { name: 'compatible:small', url: `https://ada:${SECRET}@models.example.com/v1` };
const identity = { jwksUrl: `https://id.example.com/keys?api_key=${SECRET}`, issuer: null, audience: null };

/** Stores the URLs without validation, as release 0.1.0 did. */
async function startWithStoredUrls() {
  const { admin, server } = await startAssistant({ model: false });
  const { catalog } = server.services;
  await catalog.change('an earlier release', (draft) =>
    draft.putSettings({ ...draft.current.settings, model, identity }),
  );
  return { admin, server, catalog };
}

test('a key stored in the model URL or the JWKS URL appears in no reply, export or audit entry', async () => {
  const { admin, catalog } = await startWithStoredUrls();
  expect(await admin.patch('/settings', { paused: true })).toMatchObject({
    model: { url: `https://${MASK}@models.example.com/v1` },
    identity: { jwksUrl: `https://id.example.com/keys?api_key=${MASK}` },
  });
  for (const path of ['/settings', '/audit', '/audit/export?format=csv'])
    expect((await admin.request('GET', path)).text).not.toContain(SECRET);
  expect(exportCatalog(catalog.current)).not.toContain(SECRET);
});

test('masked settings that are sent back keep their stored keys, unless the origin changes', async () => {
  const { admin, server, catalog } = await startWithStoredUrls();
  const file = parseCatalogFile(exportCatalog(catalog.current));
  expect(applyCatalogFile(createDraft(catalog.current), server.services, file, {}).changes).toEqual([]);
  await admin.patch('/settings', await admin.get('/settings'));
  expect(catalog.current.settings).toMatchObject({ model, identity });

  const otherOriginPatch = { model: { url: `https://${MASK}@other.example.com/v1` } };
  await expect(admin.patch('/settings', otherOriginPatch)).rejects.toThrow(
    'model.url: The credential is masked',
  );
});

test('the authorization server URL is published, so a password in it is rejected', async () => {
  const { admin } = await startAssistant({ model: false });
  const mcp = { authorizationServer: `https://ada:${SECRET}@id.example.com` };
  await expect(admin.patch('/settings', { mcp })).rejects.toThrow(
    'mcp.authorizationServer: Must not contain',
  );
});

test('the model test does not repeat a key in the model’s URL when the provider’s error quotes it', async () => {
  const provider = closeAfterTest(
    await startBackend(({ url }, response) =>
      sendJson(response, { error: { message: `No route: ${url}` } }, 404),
    ),
  );
  const { admin } = await startAssistant({
    env: { SYNCANIX_MODEL_URL: `${provider.url}/v1?api_key=${SECRET}&path=` },
  });
  const { message } = await admin.post('/model/test');
  expect(message).toContain(`No route: /v1?api_key=${MASK}`);
});
