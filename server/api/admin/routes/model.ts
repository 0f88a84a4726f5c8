import type { Catalog } from '../../../catalog/catalog.ts';
import { ModelTestResult, testModel } from '../../../features/settings/test-model.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import type { ModelRegistry } from '../../../assistant/providers/models.ts';

export interface ModelRouteDependencies {
  catalog: Catalog;
  models: ModelRegistry;
}

export const createModelRoutes = ({ models, catalog }: ModelRouteDependencies): Route[] => [
  defineRoute({
    method: 'POST',
    path: '/model/test',
    summary: 'Test the saved model with a tool call and a second turn.',
    reply: ModelTestResult,
    handle: () => testModel(models.getActiveModel(catalog.current), catalog.current.settings),
  }),
  defineRoute({
    method: 'POST',
    path: '/model/fallback/test',
    summary: 'Test the saved fallback model with a tool call and a second turn.',
    reply: ModelTestResult,
    handle() {
      const model = models.getFallbackModel(catalog.current);
      return model
        ? testModel(model, catalog.current.settings)
        : { ok: false, message: 'No fallback model is in use.' };
    },
  }),
];
