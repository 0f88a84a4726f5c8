import { useSignal } from '@preact/signals';
import { FileJson, Plus, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { List } from '../../../protocol/admin/lists.ts';
import type { ImportedApiView } from '../../../protocol/admin/openapi.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { useFullList, type Resource } from '../../state/resource.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { formatCount } from '../../ui/format.ts';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { deleteWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { ReviewNotice } from './review-notice.tsx';
import { describeRule } from '../availability/describe-rule.ts';
import { ImportSettingsDialog } from '../source-settings/import-dialog.tsx';
import { SimilarArgumentsNotice } from '../source-settings/similar-arguments.tsx';

export const useImports = (): Resource<List<ImportedApiView>> => useFullList('/openapi', ['catalog']);

function ImportRow({ importedApi, onEdit }: { importedApi: ImportedApiView; onEdit(): void }): JSX.Element {
  const { name, url, connection, rule, tools } = importedApi;
  const consequence = `This deletes its ${formatCount(tools, 'tool')}, with their rules and your edits.`;
  return (
    <tr>
      <th scope="row">
        {name}
        <br />
        {url ? <code>{url}</code> : <small>From a file or pasted text</small>}
      </th>
      <td data-label="Connection">{connection ?? <i>None</i>}</td>
      <td data-label="Offered to">{rule ? describeRule(rule) : <i>As each tool says</i>}</td>
      <td data-label="Imported">
        <a href={withQuery('/tools', { source: name })}>{formatCount(tools, 'tool')}</a>
      </td>
      <td class="fit">
        <div class="row tight">
          <Button variant="quiet" label={`Settings: ${name}`} onClick={onEdit}>
            Settings
          </Button>
          <a
            class="button quiet"
            href={encodePath`/openapi/again/${name}`}
            aria-label={`Import again: ${name}`}
          >
            Import again
          </a>
          <IconButton
            label={`Delete ${name}`}
            icon={Trash2}
            onClick={() =>
              deleteWithCancellationWarning({ name, path: encodePath`/openapi/${name}`, consequence })
            }
          />
        </div>
      </td>
    </tr>
  );
}

export function ImportsPage(): JSX.Element {
  const imports = useImports();
  const editedName = useSignal<string>();
  const editedApi = imports.data.value?.items.find(({ name }) => name === editedName.value);
  const addButton = (
    <a class="button primary" href="/openapi/new">
      <Plus /> Import a document
    </a>
  );
  return (
    <Page
      title="OpenAPI"
      description="Each operation of a document becomes a tool that you can edit."
      actions={addButton}
    >
      <ReviewNotice />
      <SimilarArgumentsNotice kind="http" />
      <ResourceView resource={imports}>
        {({ items }) =>
          items.length ? (
            <Table label="Imports" columns={['Document', 'Connection', 'Offered to', 'Imported']} hasActions>
              {items.map((importedApi) => (
                <ImportRow
                  key={importedApi.name}
                  importedApi={importedApi}
                  onEdit={() => (editedName.value = importedApi.name)}
                />
              ))}
            </Table>
          ) : (
            <EmptyState icon={FileJson} title="No documents yet">
              Import one from a URL or a file. You choose its operations before anything is saved.
            </EmptyState>
          )
        }
      </ResourceView>
      {editedApi && (
        <ImportSettingsDialog importedApi={editedApi} onClose={() => (editedName.value = undefined)} />
      )}
    </Page>
  );
}
