import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { getMode, getPermission } from '../../../protocol/policy.ts';
import { isModeSuperseded } from '../../../protocol/tools/explicit-mode.ts';
import { getAcceptedPermission } from '../../../protocol/tools/mcp-changes.ts';
import type { McpTool } from '../../../protocol/tools/mcp.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { invalidateTopics } from '../../state/live-updates.ts';
import { Button } from '../../ui/button.tsx';
import { DiffView } from '../../ui/diff-view.tsx';
import { MODE_LABELS } from '../../ui/labels.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { saveWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { getEditorPath } from '../tools/tool-list.ts';

type McpToolView = Extract<ToolView, { kind: 'mcp' }>;

const pickReviewedFields = ({
  description,
  annotations,
  inputSchema,
}: Omit<NonNullable<McpTool['change']>, 'wasEnabled'>) => ({
  description,
  annotations,
  inputSchema,
});

/** Renders nothing unless accepting the change raises the permission. */
function PermissionNotice({ tool }: { tool: McpToolView }): JSX.Element | null {
  const [before, after] = [getPermission(tool), getAcceptedPermission(tool)];
  if (before === after) return null;
  const modeAfter = getMode({
    ...tool,
    permission: after,
    mode: isModeSuperseded(tool.mode, before, after) ? null : tool.mode,
  });
  return (
    <Notice tone="warning">
      The server now says that this tool{' '}
      {after === 'delete' ? 'can delete or overwrite data' : 'changes data'}. Accepting raises its permission
      from <b>{before}</b> to <b>{after}</b>
      {modeAfter !== getMode(tool) && (
        <>
          , and its mode from <b>{MODE_LABELS[getMode(tool)]}</b> to <b>{MODE_LABELS[modeAfter]}</b>
        </>
      )}
      .
    </Notice>
  );
}

const RemovalNotice = ({ tool }: { tool: McpToolView }): JSX.Element => (
  <Notice tone="warning">
    The MCP server no longer offers <a href={getEditorPath(tool.name)}>{tool.name}</a>, so it is off.
    {tool.removed?.wasEnabled &&
      !tool.wasChanged &&
      ' If the server offers it again unchanged, it is switched back on.'}
  </Notice>
);

function ReversionNotice({ tool }: { tool: McpToolView }): JSX.Element {
  async function enableTool(): Promise<void> {
    await api
      .patch(encodePath`/tools/${tool.name}`, { enabled: true, version: tool.version })
      .finally(() => invalidateTopics('catalog'));
    showToast(`Switched on ${tool.name}.`);
  }
  return (
    <Notice tone="warning" actions={<Button onClick={enableTool}>Switch on</Button>}>
      The MCP server changed <a href={getEditorPath(tool.name)}>{tool.name}</a>, and then reverted the change.
      It stays off until you switch it on.
    </Notice>
  );
}

/** Renders nothing unless the MCP server has changed or removed `tool` since its import. */
export function ChangeReview({ tool }: { tool: ToolView }): JSX.Element | null {
  if (tool.kind !== 'mcp') return null;
  if (tool.removed) return <RemovalNotice tool={tool} />;
  if (!tool.change) return tool.wasChanged && !tool.enabled ? <ReversionNotice tool={tool} /> : null;
  const { problem } = tool.change;
  async function acceptChange(): Promise<void> {
    await saveWithCancellationWarning('post', encodePath`/tools/${tool.name}/accept`, {
      version: tool.version,
    }).finally(() => invalidateTopics('catalog'));
    showToast(`Accepted the change to ${tool.name}.`);
  }
  return (
    <Card
      title={`${tool.name} has changed`}
      description="The tool stays off until you accept what its server now says about it."
      actions={
        <Button variant="primary" disabled={!!problem} onClick={acceptChange}>
          Accept the change
        </Button>
      }
    >
      {problem ? (
        <Notice tone="danger">This change can’t be accepted. {problem}</Notice>
      ) : (
        <PermissionNotice tool={tool} />
      )}
      <DiffView before={pickReviewedFields(tool)} after={pickReviewedFields(tool.change)} />
    </Card>
  );
}
