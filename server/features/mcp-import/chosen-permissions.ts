import type { McpTool } from '../../../protocol/tools/mcp.ts';
import type { Store } from '../../platform/database/store.ts';

const readPermission = (record: string | null): unknown =>
  record && (JSON.parse(record) as McpTool).permission;

/** Of the `tools` without recorded annotations, finds those whose current permission is an edit in the audit log. */
export async function findChosenPermissions({ db }: Store, tools: [string, McpTool][]): Promise<Set<string>> {
  const unrecordedTools = new Map(tools.filter(([, tool]) => !tool.annotations));
  if (!unrecordedTools.size) return new Set();
  const edits = await db
    .selectFrom('changes')
    .select(['name', 'before', 'after'])
    .where('collection', '=', 'tools')
    .where('name', 'in', [...unrecordedTools.keys()])
    .where('before', 'is not', null)
    .execute();
  const permissionEdits = edits.filter(({ name, before, after }) => {
    const permission = unrecordedTools.get(name)?.permission;
    return readPermission(after) === permission && readPermission(before) !== permission;
  });
  return new Set(permissionEdits.map(({ name }) => name));
}
