import { expect, test } from 'vitest';
import { createModelRegistry } from '../../../../../server/assistant/providers/models.ts';
import { copySnapshot } from '../../../../../server/catalog/snapshot.ts';
import { testModel } from '../../../../../server/features/settings/test-model.ts';
import { readEnvironment } from '../../../../../server/platform/environment.ts';
import { createVault } from '../../../../../server/platform/secrets/vault.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { MODEL_TEST_REPLIES } from '../../../../support/model-test-replies.ts';
import { startModel } from '../../../../support/model.ts';
import { PROVIDER_NAMES } from '../../../../support/model/providers.ts';

test.each(PROVIDER_NAMES)('%s accepts the three requests of the model test', async (provider) => {
  const model = closeAfterTest(await startModel(undefined, { provider }));
  const registry = createModelRegistry({
    env: readEnvironment(model.env),
    vault: createVault('unused'),
    fetch,
  });
  const snapshot = copySnapshot();
  model.enqueueReplies(...MODEL_TEST_REPLIES);
  expect(await testModel(registry.getActiveModel(snapshot), snapshot.settings)).toEqual({
    ok: true,
    message: expect.stringContaining('used the result'),
  });
  expect(model.requests).toHaveLength(3);
  expect(model.getToolResults()).toEqual([expect.stringContaining('4721')]);
});
