// Measures what a dry run's tools add to a model request, with the code that builds that request.
import type { OperationPreview, PromptCost } from '../../../protocol/admin/openapi.ts';
import { getMode } from '../../../protocol/policy.ts';
import type { ModelRegistry } from '../../assistant/providers/models.ts';
import { createBuiltInPlanner } from '../../assistant/tool-selection/built-in-planner.ts';
import { buildDefinition } from '../../assistant/tool-selection/definitions.ts';
import { NO_SHARED_TEXT } from '../../assistant/tool-selection/shared-text.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import type { ToolResolver } from '../../tools/resolver.ts';

interface ImportCostDependencies {
  toolResolver: ToolResolver;
  models: Pick<ModelRegistry, 'getActiveModel'>;
}

/**
 * The figures are for a visitor from whom no rule hides a tool.
 * @param snapshot The catalog with `operations` staged.
 */
export async function measureImportCost(
  { toolResolver, models }: ImportCostDependencies,
  snapshot: Snapshot,
  operations: OperationPreview[],
): Promise<{ operations: OperationPreview[]; promptCost: PromptCost }> {
  const provider = models.getActiveModel(snapshot)?.config.provider ?? 'openai';
  const budget = snapshot.settings.limits.toolCharacters;
  const plannerInput = { snapshot, provider, page: undefined, visitor: { claims: {}, context: {} } };
  const { capacity } = createBuiltInPlanner(toolResolver, plannerInput, [])(undefined);
  const promptCost = {
    maxLength: budget,
    maxToolCount: capacity.count,
    baseLength: budget - capacity.length,
    baseToolCount: 0,
  };

  const lengthByName = new Map(operations.map(({ name }) => [name, 0]));
  for await (const tool of iterateCooperatively(toolResolver.listRemoteTools(snapshot))) {
    const isOperation = lengthByName.has(tool.name);
    const isNeverOffered = getMode(tool) === 'never' && !tool.modeRules?.length;
    if (isNeverOffered || !(isOperation || tool.enabled)) continue;
    const { length } = buildDefinition(tool, 'full', { provider, budget, sharedText: NO_SHARED_TEXT });
    if (isOperation) {
      lengthByName.set(tool.name, length);
    } else {
      promptCost.baseLength += length;
      promptCost.baseToolCount++;
    }
  }
  return {
    operations: operations.map((preview) => ({ ...preview, promptLength: lengthByName.get(preview.name) })),
    promptCost,
  };
}
