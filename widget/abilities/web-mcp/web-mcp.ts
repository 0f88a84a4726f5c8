import { exportAbilities, type WebMcpDependencies } from './export-abilities.ts';
import { importTools } from './import-tools.ts';
import type { ModelContext } from './model-context.ts';

/**
 * Makes the page's WebMCP tools governed abilities, and the abilities tools of the browser's agent.
 * Resolves after the first import. Requires `document.modelContext`.
 */
export async function connectWebMcp(dependencies: WebMcpDependencies): Promise<void> {
  const { modelContext } = document as unknown as { modelContext: ModelContext };
  const exportedNames = exportAbilities(modelContext, dependencies);
  const refreshTools = () => importTools(modelContext, dependencies.registry, exportedNames);
  modelContext.addEventListener('toolchange', refreshTools, { signal: dependencies.lifetimeSignal });
  await refreshTools();
}
