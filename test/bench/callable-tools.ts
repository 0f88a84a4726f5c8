import type { createAdminClient } from '../support/server.ts';

/** Imports `document` as tools that run without confirmation. Returns each tool's name by its `METHOD /path`. */
export async function importCallableTools(
  admin: ReturnType<typeof createAdminClient>,
  document: string,
  baseUrl: string,
): Promise<Map<string, string>> {
  const request = { name: 'api', document, baseUrl };
  const { operations } = await admin.post('/openapi', { ...request, dryRun: true });
  const { added: names } = await admin.post('/openapi', request);
  for (const action of ['enable', 'remove_confirmation']) await admin.post('/bulk', { names, action });
  return new Map(operations.map(({ operation, name }: any) => [operation, name]));
}
