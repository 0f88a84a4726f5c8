import { useSignal } from '@preact/signals';
import { KeyRound, Plus, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ConnectionView } from '../../../protocol/admin/connections.ts';
import { encodePath } from '../../api/paths.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { confirmAndDelete } from '../../ui/confirm-and-delete.ts';
import { EmptyState } from '../../ui/empty-state.tsx';
import { formatList } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { ConnectionDialog } from './dialog.tsx';
import { useConnections } from './route-fields.tsx';
import { CONNECTION_TYPE_LABELS, isEditableType } from './secret-values.ts';
import { testConnection } from './test-connection.ts';

function AttentionNotice({
  connection: { name, problem, blocked },
}: {
  connection: ConnectionView;
}): JSX.Element | null {
  if (!problem && !blocked) return null;
  return (
    <Notice tone="warning">
      <b>{name} needs attention.</b> {problem && <ExactText text={problem.message} />}{' '}
      {blocked &&
        `Its origins leave out the URL of ${formatList([...blocked.mcpServers, ...blocked.tools])}.`}
    </Notice>
  );
}

function ConnectionRow({
  connection,
  onReplace,
}: {
  connection: ConnectionView;
  onReplace(): void;
}): JSX.Element {
  const { name, type, field, origins, usedBy, tokenUrl, problem, blocked } = connection;
  const dependentNames = [...usedBy.mcpServers, ...usedBy.tools];
  const consequence = 'Its secret is deleted for good.';
  return (
    <tr>
      <th scope="row">
        <span>{name}</span> {(problem || blocked) && <Badge tone="warning">Needs attention</Badge>}
      </th>
      <td data-label="Type">
        {isEditableType(type) ? CONNECTION_TYPE_LABELS[type] : 'OAuth account'}
        <small>{tokenUrl ? `Tokens from ${new URL(tokenUrl).host}` : `Sent as ${field}`}</small>
      </td>
      <td data-label="Sent only to">{formatList(origins, 2) || <i>Decided by its first use</i>}</td>
      <td data-label="Used by">{formatList(dependentNames, 2) || <i>Nothing yet</i>}</td>
      <td class="fit">
        <div class="actions tight">
          {type === 'oauth2' && (
            <Button variant="quiet" label={`Test ${name}`} onClick={() => testConnection(name)}>
              Test
            </Button>
          )}
          {isEditableType(type) ? (
            <>
              <Button variant="quiet" label={`Replace ${name}`} onClick={onReplace}>
                Replace
              </Button>
              <IconButton
                label={`Delete ${name}`}
                icon={Trash2}
                onClick={() =>
                  confirmAndDelete({ name, path: encodePath`/connections/${name}`, consequence })
                }
              />
            </>
          ) : (
            usedBy.mcpServers.map((server) => (
              <a class="button quiet" href={encodePath`/mcp-servers/${server}`}>
                MCP server
              </a>
            ))
          )}
        </div>
      </td>
    </tr>
  );
}

export function ConnectionsPage(): JSX.Element {
  const connections = useConnections();
  // Null while creating a connection, and undefined while the dialog is closed.
  const editedConnection = useSignal<ConnectionView | null>();
  const addButton = (
    <Button variant="primary" icon={Plus} onClick={() => (editedConnection.value = null)}>
      New connection
    </Button>
  );
  return (
    <Page
      title="Connections"
      description="Credentials for your systems. They stay on the server, and are never shown again."
      actions={addButton}
    >
      {connections.data.value?.items.map((connection) => (
        <AttentionNotice key={connection.name} connection={connection} />
      ))}
      <ResourceView resource={connections}>
        {({ items }) =>
          items.length ? (
            <Table label="Connections" columns={['Name', 'Type', 'Sent only to', 'Used by']} hasActions>
              {items.map((connection) => (
                <ConnectionRow
                  key={connection.name}
                  connection={connection}
                  onReplace={() => (editedConnection.value = connection)}
                />
              ))}
            </Table>
          ) : (
            <EmptyState icon={KeyRound} title="No connections yet">
              Add the token or key that your API needs, then choose it in a tool. Pasting a cURL command into
              the tool editor makes one too.
            </EmptyState>
          )
        }
      </ResourceView>
      {editedConnection.value !== undefined && (
        <ConnectionDialog
          existing={editedConnection.value}
          onClose={() => (editedConnection.value = undefined)}
        />
      )}
    </Page>
  );
}
