import type { ResolvedTool } from '../../../../../server/tools/resolved-tool.ts';
import { createTool } from '../calls/fixtures.ts';

/** Creates an HTTP tool from a signature such as `GET /orders/{id}`, or else an ability of that name. */
export function parseTool(signature: string, overrides: Partial<ResolvedTool> = {}): ResolvedTool {
  const [method = '', path] = signature.split(' ');
  const permission = /^(get|list|search)/i.test(method) ? 'read' : 'write';
  const fields = path ? { name: 'api', method, path } : { name: method, kind: 'ability' as const };
  return createTool({ title: '', permission, ...fields, ...overrides });
}
