import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { ToolList, ToolView } from '../../../protocol/admin/tools.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import { withQuery, type QueryParams } from '../../api/paths.ts';
import { SearchField } from '../../forms/fields.tsx';
import { useResource } from '../../state/resource.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { formatNumber } from '../../ui/format.ts';
import { ResourceView } from '../../ui/resource-view.tsx';
import { useAsyncAction } from '../../ui/use-async-action.ts';
import { ExactText } from '../../ui/value-view.tsx';

const MAX_RESULT_COUNT = 50;

interface ToolPickerProps {
  title: string;
  /** Filters of `GET /api/tools`. */
  query?: QueryParams;
  /** The dialog closes once it has resolved. `tool` is a brief view, without its schema. */
  onSelect(tool: ToolView): unknown;
  onClose(): void;
}

function ToolOption({ tool, onSelect }: { tool: ToolView; onSelect(): unknown }): JSX.Element {
  const selection = useAsyncAction(onSelect);
  return (
    <button type="button" class="plain" aria-busy={selection.isBusy} onClick={selection.run}>
      <span class="title-stack">
        <ExactText text={getToolLabel(tool)} />
        <code class="muted">{tool.name}</code>
      </span>
      {!tool.enabled && <Badge>Off</Badge>}
    </button>
  );
}

/** A dialog that searches on the server, since a catalog can have thousands of tools. */
export function ToolPicker({ title, query, onSelect, onClose }: ToolPickerProps): JSX.Element {
  const searchText = useSignal('');
  const tools = useResource<ToolList>(
    withQuery('/tools', { ...query, q: searchText.value, brief: true, limit: MAX_RESULT_COUNT }),
    ['catalog'],
  );

  async function selectTool(tool: ToolView): Promise<void> {
    await onSelect(tool);
    onClose();
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <SearchField
        label="Search tools"
        value={searchText.value}
        onChange={(text) => (searchText.value = text)}
      />
      <ResourceView resource={tools}>
        {({ items, total }) => (
          <div class="tool-options">
            {items.map((tool) => (
              <ToolOption key={tool.name} tool={tool} onSelect={() => selectTool(tool)} />
            ))}
            <small role="status">
              {!total && 'No tool matches.'}
              {total > items.length &&
                `${formatNumber(total - items.length)} more. Search to narrow the list.`}
            </small>
          </div>
        )}
      </ResourceView>
      <div class="actions">
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </Dialog>
  );
}
