import { useSignal } from '@preact/signals';
import { Pencil, RefreshCw, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type {
  McpChanges,
  McpServerView,
  OfferedTool,
  OfferedTools,
} from '../../../protocol/admin/mcp-servers.ts';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import { api } from '../../api/client.ts';
import { withQuery } from '../../api/paths.ts';
import { Checklist, type ChecklistItem } from '../../forms/checklist.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { useFullList, useLoader, useResource } from '../../state/resource.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { formatCount, formatList } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { InlineCredentialNotice } from '../connections/inline-credentials.tsx';
import { describeRoute } from '../connections/route-values.ts';
import { SimilarArgumentsNotice } from '../source-settings/similar-arguments.tsx';
import { deleteWithCancellationWarning, saveWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { SideEffectBadge } from '../tools/cells.tsx';
import { ChangeReview } from './change-review.tsx';
import { getMcpServerPath, McpServerDialog } from './dialog.tsx';
import { useHasAccount } from './has-account.ts';
import { LastCheck } from './last-check.tsx';
import { needsAccount, OAuthCard, useOAuthStatus } from './oauth-card.tsx';

/** An imported tool stays selected, and one with a `problem` can't be selected. */
function getLockedValue({ importedAs, problem }: OfferedTool): boolean | undefined {
  if (importedAs) return true;
  return problem ? false : undefined;
}

const toChecklistItem = (tool: OfferedTool): ChecklistItem => ({
  id: tool.name,
  title: getToolLabel(tool),
  description: tool.problem ?? tool.description,
  lockedValue: getLockedValue(tool),
  badges: (
    <>
      {tool.changed ? (
        <Badge tone="warning">Changed</Badge>
      ) : (
        tool.importedAs && <Badge tone="good">Imported</Badge>
      )}
      {tool.problem && <Badge tone="danger">Can’t be imported</Badge>}
      <SideEffectBadge sideEffect={getSideEffect(tool.permission)} />
    </>
  ),
});

const summarizeChanges = ({ added, changed, removed, restored, warnings }: McpChanges): string =>
  [
    added.length > 0 && `Imported ${formatCount(added.length, 'tool')}.`,
    changed.length > 0 && `Changed, and off until you accept: ${formatList(changed)}.`,
    removed.length > 0 && `No longer offered, and switched off: ${formatList(removed)}.`,
    restored && `Offered again as before: ${formatList(restored)}.`,
    ...warnings,
  ]
    .filter(Boolean)
    .join(' ') || 'Nothing has changed.';

function McpServerTools({ server }: { server: McpServerView }): JSX.Element {
  const path = getMcpServerPath(server.name);
  const toolFilter = { kind: 'mcp', source: server.name };
  const importedTools =
    useFullList<ToolView>(withQuery('/tools', toolFilter), ['catalog']).data.value?.items ?? [];
  const namesInReview = importedTools
    .filter((tool) => tool.kind === 'mcp' && tool.change)
    .map(({ name }) => name);
  // Each load sends a request to the MCP server, so it subscribes to no topic and reloads only when its key changes.
  const offeredTools = useLoader(JSON.stringify([server, namesInReview]), (signal) =>
    api.get<OfferedTools>(`${path}/tools`, signal),
  );
  const selectedNames = useSignal<string[]>([]);

  async function syncTools(tools: string[]): Promise<void> {
    showToast(summarizeChanges(await api.post<McpChanges>(`${path}/import`, { tools })));
    selectedNames.value = selectedNames.value.filter((name) => !tools.includes(name));
    invalidateTopics('catalog');
    offeredTools.refresh();
  }

  const checkButton = (
    <Button icon={RefreshCw} onClick={() => syncTools([])}>
      Check for changes
    </Button>
  );
  const account = { server, statusResource: useOAuthStatus(server), listingError: offeredTools.error.value };
  const accountCard = <OAuthCard {...account} />;
  if (needsAccount(account)) return <>{accountCard}</>;
  return (
    <>
      {accountCard}
      {importedTools.map((tool) => (
        <ChangeReview key={tool.name} tool={tool} />
      ))}
      <Card
        title="Its tools"
        description="The side effect is the server’s own claim. You can change it after the import."
        actions={checkButton}
      >
        {importedTools.length > 0 && <LastCheck serverName={server.name} />}
        <ResourceView resource={offeredTools}>
          {({ items, warnings }) => (
            <>
              {warnings.map((warning) => (
                <Notice tone="warning">{warning}</Notice>
              ))}
              {items.some(
                ({ changed, importedAs }) => changed && !namesInReview.includes(importedAs ?? ''),
              ) && (
                <Notice tone="warning" actions={<Button onClick={() => syncTools([])}>Review</Button>}>
                  The server has changed tools that you imported. A review switches them off until you accept.
                </Notice>
              )}
              {items.length ? (
                <Checklist
                  label="tools"
                  items={items.map(toChecklistItem)}
                  value={selectedNames.value}
                  onChange={(names) => (selectedNames.value = names)}
                />
              ) : (
                <i>This server offers no tools.</i>
              )}
              <div class="actions">
                {importedTools.length > 0 && (
                  <a class="button quiet" href={withQuery('/tools', toolFilter)}>
                    Govern its {formatCount(importedTools.length, 'imported tool')}
                  </a>
                )}
                <Button
                  variant="primary"
                  disabled={!selectedNames.value.length}
                  onClick={() => syncTools(selectedNames.value)}
                >
                  Import
                  {selectedNames.value.length > 0 && ` ${formatCount(selectedNames.value.length, 'tool')}`}
                </Button>
              </div>
            </>
          )}
        </ResourceView>
      </Card>
    </>
  );
}

export function McpServerPage({ name }: { name: string }): JSX.Element {
  const resource = useResource<McpServerView>(getMcpServerPath(name), ['catalog']);
  const server = resource.data.value;
  const isEditing = useSignal(false);
  const consequence = [
    'The tools that were imported from it are deleted too, with their rules.',
    useHasAccount(server) && 'Its account is disconnected, and the provider is asked to revoke the access.',
  ]
    .filter(Boolean)
    .join(' ');

  async function moveCredential(): Promise<void> {
    const path = withQuery(getMcpServerPath(name), { moveCredential: true });
    resource.set(await saveWithCancellationWarning<McpServerView>('put', path, server));
    showToast('Moved the credential into a new connection.');
  }

  const actions = server && (
    <>
      <Button icon={Pencil} onClick={() => (isEditing.value = true)}>
        Edit
      </Button>
      <Button
        icon={Trash2}
        onClick={() =>
          deleteWithCancellationWarning({
            name,
            path: getMcpServerPath(name),
            consequence,
            redirectPath: '/mcp-servers',
          })
        }
      >
        Delete
      </Button>
    </>
  );
  return (
    <Page
      title={name}
      description={server && `${server.url} · ${describeRoute(server)}`}
      backLink={['/mcp-servers', 'MCP servers']}
      actions={actions}
      isNarrow
    >
      {server && <InlineCredentialNotice record={server} onMove={moveCredential} />}
      <SimilarArgumentsNotice kind="mcp" source={name} />
      <ResourceView resource={resource}>
        {(loadedServer) => <McpServerTools server={loadedServer} />}
      </ResourceView>
      {isEditing.value && <McpServerDialog server={server} onClose={() => (isEditing.value = false)} />}
    </Page>
  );
}
