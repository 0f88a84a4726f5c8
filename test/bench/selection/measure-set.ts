import { toAlias } from '../../../server/tools/aliases.ts';
import { startModel } from '../../support/model.ts';
import { createVisitor } from '../../support/visitor.ts';
import { waitUntil } from '../../support/wait.ts';
import { startBenchServer } from '../bench-server.ts';
import { options, runSequentially } from '../figures.ts';
import type { EmbeddingServer } from './embedding-server.ts';
import type { RequestSet } from './request-sets.ts';

export interface ToolListSize {
  toolCount: number;
  characters: number;
}

export interface SetResult {
  catalog: ToolListSize;
  /** The first model request for each of the set's requests. */
  samples: (ToolListSize & { hasNeededTools: boolean })[];
}

const INDEXING_TIMEOUT_MS = 600_000;

/** RestBench's labels have stray spaces, and one has the wrong name for a path parameter. */
const normalizeOperation = (operation: string) => operation.trim().replaceAll(/\{.*?\}/g, '{}');

const measureTools = (tools: { name: string; description?: string; parameters: object }[]): ToolListSize => ({
  toolCount: tools.length,
  characters: tools.reduce(
    (sum, { name, description = '', parameters }) =>
      sum + name.length + description.length + JSON.stringify(parameters).length,
    0,
  ),
});

/** Imports and enables every operation. Returns the tool names of the first document, by operation. */
async function importDocuments(admin, documents: string[]): Promise<Map<string, string>> {
  const toolNames = new Map<string, string>();
  for (const [index, document] of documents.entries()) {
    const request = { name: `api${index}`, document, baseUrl: '/api' };
    const preview = index ? [] : (await admin.post('/openapi', { ...request, dryRun: true })).operations;
    for (const { operation, name } of preview) toolNames.set(normalizeOperation(operation), toAlias(name));
    const { added: names } = await admin.post('/openapi', request);
    await admin.post('/bulk', { names, action: 'enable' });
  }
  return toolNames;
}

async function measureCatalog(admin): Promise<ToolListSize> {
  const tools: any[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await admin.get(`/tools?limit=500${cursor && `&cursor=${cursor}`}`);
    tools.push(...page.items.map((tool) => ({ ...tool, parameters: tool.inputSchema })));
    cursor = page.nextCursor;
  }
  return measureTools(tools);
}

/** Sends each request as the first message of a conversation, and inspects what the model receives. */
export async function measureSet(
  { documents, requests }: RequestSet,
  embeddings?: EmbeddingServer,
): Promise<SetResult> {
  const model = await startModel('Done.');
  const server = await startBenchServer({ ...model.env, ...embeddings?.env });
  try {
    const toolNames = await importDocuments(server.admin, documents);
    const catalog = await measureCatalog(server.admin);
    if (embeddings)
      await waitUntil(
        () => server.getOutput().includes(`"embeddedToolCount":${catalog.toolCount},`),
        INDEXING_TIMEOUT_MS,
      );

    const samples = await runSequentially(requests.length, async (index) => {
      const { text, operations } = requests[index]!;
      const unknownOperation = operations.flat().find((item) => !toolNames.has(normalizeOperation(item)));
      if (unknownOperation) throw new Error(`Operation "${unknownOperation}" was not imported.`);
      // Cached beforehand, so that a busy machine can't exceed the server's timeout.
      await embeddings?.embedText(text.trim());
      await createVisitor(server.url).send(text);
      await waitUntil(() => model.requests[index]);
      const sentNames = model.getToolNames(index);
      const missingOperations = operations.filter(
        (alternatives) =>
          !alternatives.some((item) => sentNames.includes(toolNames.get(normalizeOperation(item))!)),
      );
      if (options.tuning && missingOperations.length)
        console.log(`Missed ${missingOperations.join()}: ${text}`);
      return {
        ...measureTools(model.requests[index].tools.map((tool) => tool.function)),
        hasNeededTools: !missingOperations.length,
      };
    });
    if (server.getOutput().includes('"failure":')) throw new Error(`A request failed: ${server.getOutput()}`);
    return { catalog, samples };
  } finally {
    await Promise.all([server.close(), model.close()]);
  }
}
