import { useSignal } from '@preact/signals';
import { Plus, Server } from 'lucide-preact';
import type { JSX } from 'preact';
import type { McpServerView } from '../../../protocol/admin/mcp-servers.ts';
import { useFullList } from '../../state/resource.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { formatCount } from '../../ui/format.ts';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { useConnections } from '../connections/route-fields.tsx';
import { describeRoute } from '../connections/route-values.ts';
import { getMcpServerPath, McpServerDialog } from './dialog.tsx';

export function McpServersPage(): JSX.Element {
  const servers = useFullList<McpServerView>('/mcp-servers', ['catalog']);
  const connections = useConnections().data.value?.items ?? [];
  const needsAttention = ({ connection }: McpServerView): boolean =>
    connections.some(({ name, problem }) => name === connection && problem);
  const isAdding = useSignal(false);
  const addButton = (
    <Button variant="primary" icon={Plus} onClick={() => (isAdding.value = true)}>
      Connect a server
    </Button>
  );
  return (
    <Page
      title="MCP servers"
      description="Only the tools that you import are offered to the assistant."
      actions={addButton}
    >
      <ResourceView resource={servers}>
        {({ items }) =>
          items.length ? (
            <Table label="MCP servers" columns={['Server', 'Sent by', 'Imported']} hasActions>
              {items.map((server) => (
                <tr key={server.name}>
                  <th scope="row">
                    <a href={getMcpServerPath(server.name)}>{server.name}</a>{' '}
                    {needsAttention(server) && <Badge tone="warning">Needs attention</Badge>}
                    <br />
                    <code>{server.url}</code>
                  </th>
                  <td data-label="Sent by">{describeRoute(server)}</td>
                  <td data-label="Imported">{formatCount(server.tools.length, 'tool')}</td>
                  <td class="fit">
                    <a
                      class="button quiet"
                      href={getMcpServerPath(server.name)}
                      aria-label={`Choose tools: ${server.name}`}
                    >
                      Choose tools
                    </a>
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <EmptyState icon={Server} title="No MCP servers yet">
              Connect one by its URL, then tick the tools to import.
            </EmptyState>
          )
        }
      </ResourceView>
      {isAdding.value && <McpServerDialog onClose={() => (isAdding.value = false)} />}
    </Page>
  );
}
