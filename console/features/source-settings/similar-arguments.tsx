import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { ToolWithSimilarArguments } from '../../../protocol/admin/tools.ts';
import { withQuery } from '../../api/paths.ts';
import { ChecklistDialog } from '../../forms/checklist-dialog.tsx';
import type { ChecklistItem } from '../../forms/checklist.tsx';
import { useResource } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { saveWithCancellationWarning } from '../tools/cancelled-calls.ts';

const toChecklistItem = (tool: ToolWithSimilarArguments): ChecklistItem => ({
  id: tool.name,
  title: tool.title,
  description: `From ${tool.source}`,
  warning: `Not bound: ${tool.similarArguments.join(', ')}`,
  badges: null,
});

interface SimilarArgumentsDialogProps {
  tools: ToolWithSimilarArguments[];
  onDisabled(): Promise<void>;
  onClose(): void;
}

function SimilarArgumentsDialog({ tools, onDisabled, onClose }: SimilarArgumentsDialogProps): JSX.Element {
  const selection = useSignal<string[]>([]);
  const selectedNames = [...new Set(selection.value).intersection(new Set(tools.map(({ name }) => name)))];

  async function disableTools(): Promise<void> {
    await saveWithCancellationWarning('post', '/bulk', { names: selectedNames, action: 'disable' });
    showToast(`${formatCount(selectedNames.length, 'tool')} switched off.`);
    if (selectedNames.length === tools.length) onClose();
    await onDisabled();
  }

  return (
    <ChecklistDialog
      title="Arguments that aren’t bound"
      description="The model or the visitor chooses these values. If one means the same as a bound argument, bind its name too. A field in a list or in a nested object can’t be bound, so switch its tool off."
      label="tools"
      items={tools.map(toChecklistItem)}
      value={selectedNames}
      onChange={(names) => (selection.value = names)}
      onClose={onClose}
    >
      <Button variant="primary" disabled={!selectedNames.length} onClick={disableTools}>
        Switch {formatNumber(selectedNames.length)} off
      </Button>
    </ChecklistDialog>
  );
}

/** Shown while an enabled tool of `kind` and `source` has an argument that is named like a bound one, but is not bound. */
export function SimilarArgumentsNotice(filter: {
  kind: 'http' | 'mcp';
  source?: string;
}): JSX.Element | null {
  const resource = useResource<{ items: ToolWithSimilarArguments[] }>(
    withQuery('/similar-arguments', filter),
    ['catalog'],
  );
  const isOpen = useSignal(false);
  const tools = resource.data.value?.items ?? [];
  if (!tools.length) return null;
  return (
    <>
      <Notice tone="warning" actions={<Button onClick={() => (isOpen.value = true)}>Show tools</Button>}>
        <b>A binding may be incomplete in {formatCount(tools.length, 'tool')}.</b> The model still chooses an
        argument that is named like a bound one.
      </Notice>
      {isOpen.value && (
        <SimilarArgumentsDialog
          tools={tools}
          onDisabled={resource.reload}
          onClose={() => (isOpen.value = false)}
        />
      )}
    </>
  );
}
