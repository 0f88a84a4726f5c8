import type { LiveTopic } from '../../../protocol/admin/live.ts';
import type { ToolList, ToolView } from '../../../protocol/admin/tools.ts';
import { api } from '../../api/client.ts';
import { encodePath, withQuery, type QueryParams } from '../../api/paths.ts';
import { usePagedList, type PagedList } from '../../state/resource.ts';
import { saveWithCancellationWarning } from './cancelled-calls.ts';

export interface ToolListResource extends PagedList<ToolList> {
  /** Saves `patch` and updates the tool's row. With `version`, the server rejects a stale write. */
  updateTool: (
    name: string,
    patch: Partial<Pick<ToolView, 'enabled' | 'mode'>>,
    version?: number,
  ) => Promise<void>;
}

export const getEditorPath = (name: string): string => encodePath`/tools/edit/${name}`;

export function useToolList(query: QueryParams): ToolListResource {
  const topics: LiveTopic[] = query.kind === 'capability' ? ['catalog'] : ['catalog', 'sightings'];
  const list = usePagedList<ToolList>(withQuery('/tools', { ...query, brief: true }), topics);

  async function updateTool(
    name: string,
    patch: Partial<Pick<ToolView, 'enabled' | 'mode'>>,
    version?: number,
  ): Promise<void> {
    const path = encodePath`/tools/${name}`;
    const body = { ...patch, version };
    // Of these changes, only disabling a tool can cancel a waiting call.
    const updatedTool = await (patch.enabled === false
      ? saveWithCancellationWarning<ToolView>('patch', path, body)
      : api.patch<ToolView>(path, body));
    const page = list.data.peek();
    if (page)
      list.set({ ...page, items: page.items.map((tool) => (tool.name === name ? updatedTool : tool)) });
  }
  return { ...list, updateTool };
}
