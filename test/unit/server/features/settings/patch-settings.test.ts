import { expect, test } from 'vitest';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { getSettingSecretName } from '../../../../../server/catalog/secrets/setting-secrets.ts';
import { copySnapshot } from '../../../../../server/catalog/snapshot.ts';
import { patchSettings } from '../../../../../server/features/settings/patch-settings.ts';

const MODEL = { name: 'compatible:small', url: 'https://models.example.com/v1' };

test('a group merges field by field', () => {
  const draft = createDraft(copySnapshot());
  patchSettings(draft, { assistant: { name: 'Mia' } });
  patchSettings(draft, { assistant: { greeting: 'Hello' } });
  expect(draft.current.settings.assistant).toMatchObject({ name: 'Mia', greeting: 'Hello' });
});

test.each([
  [{ model: { name: MODEL.name } }, ['model.url']],
  [{ model: { ...MODEL, url: 'https://ada:secret@models.example.com/v1' } }, ['model.url']],
  [{ identity: { jwksUrl: 'https://id.example.com/keys' } }, ['identity.issuer', 'identity.audience']],
])('the patch %j is rejected with issues at %j', (patch, paths) => {
  expect(() => patchSettings(createDraft(copySnapshot()), patch)).toThrow(
    expect.objectContaining({ issues: paths.map((path) => ({ path, message: expect.any(String) })) }),
  );
});

test.each([
  [{ name: 'compatible:large' }, true],
  [{ url: 'https://other.example.com/v1' }, false],
])('after the model patch %j, the stored model key is kept: %s', (model, isKept) => {
  const draft = createDraft(copySnapshot());
  patchSettings(draft, { model: MODEL });
  draft.put('secrets', getSettingSecretName('modelKey'), 'sealed');
  patchSettings(draft, { model });
  expect(draft.current.secrets.has(getSettingSecretName('modelKey'))).toBe(isKept);
});
