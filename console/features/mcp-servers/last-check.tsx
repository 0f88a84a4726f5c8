import type { JSX } from 'preact';
import type { McpCheck } from '../../../protocol/admin/mcp-servers.ts';
import { encodePath } from '../../api/paths.ts';
import { useResource } from '../../state/resource.ts';
import { Notice } from '../../ui/notice.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';

/** When the MCP server's tools were last compared with the imported ones, and why that failed. */
export function LastCheck({ serverName }: { serverName: string }): JSX.Element | null {
  const check = useResource<McpCheck>(encodePath`/mcp-servers/${serverName}/check`, ['alerts']).data.value;
  if (!check?.checkedAt) return null;
  const time = <Timestamp value={check.checkedAt} />;
  return check.error ? (
    <Notice tone="warning">
      The last check for changes failed ({time}). {check.error}
    </Notice>
  ) : (
    <p class="muted">Last checked for changes: {time}.</p>
  );
}
