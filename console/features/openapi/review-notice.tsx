import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { ReviewDecision, ToolToReview } from '../../../protocol/admin/openapi.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import { ChecklistDialog } from '../../forms/checklist-dialog.tsx';
import type { ChecklistItem } from '../../forms/checklist.tsx';
import { useResource } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { saveWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { describeConcern } from './off-reasons.ts';

const REVIEW_PATH = '/import-review';

const toChecklistItem = (tool: ToolToReview): ChecklistItem => ({
  id: tool.name,
  title: getToolLabel(tool),
  description: tool.operation,
  warning: `Flagged: ${describeConcern(tool.concern)}`,
  group: tool.source,
  badges: null,
});

interface ReviewDialogProps {
  tools: ToolToReview[];
  onDecided(): Promise<void>;
  onClose(): void;
}

function ReviewDialog({ tools, onDecided, onClose }: ReviewDialogProps): JSX.Element {
  const selection = useSignal(tools.map(({ name }) => name));
  const selectedNames = [...new Set(selection.value).intersection(new Set(tools.map(({ name }) => name)))];

  async function saveDecision(action: ReviewDecision['action']): Promise<void> {
    await saveWithCancellationWarning('post', REVIEW_PATH, { tools: selectedNames, action });
    showToast(
      `${formatCount(selectedNames.length, 'tool')} ${action === 'disable' ? 'switched off' : 'kept on'}.`,
    );
    // The dialog stays open for the other tools, which are likely to get the other decision.
    if (selectedNames.length === tools.length) onClose();
    else selection.value = tools.map(({ name }) => name);
    await onDecided();
  }

  return (
    <ChecklistDialog
      title="Tools to review"
      description="Visitors can read whatever a tool returns. Keep a tool on only if everyone who is offered it may use it."
      label="tools to review"
      items={tools.map(toChecklistItem)}
      value={selectedNames}
      onChange={(names) => (selection.value = names)}
      onClose={onClose}
    >
      <Button disabled={!selectedNames.length} onClick={() => saveDecision('dismiss')}>
        Keep {formatNumber(selectedNames.length)} on
      </Button>
      <Button variant="primary" disabled={!selectedNames.length} onClick={() => saveDecision('disable')}>
        Switch {formatNumber(selectedNames.length)} off
      </Button>
    </ChecklistDialog>
  );
}

/** Shown until the owner has decided on each enabled tool that a new import would start disabled. */
export function ReviewNotice(): JSX.Element | null {
  const review = useResource<{ items: ToolToReview[] }>(REVIEW_PATH, ['catalog']);
  const isOpen = useSignal(false);
  const tools = review.data.value?.items ?? [];
  if (!tools.length) return null;
  return (
    <>
      <Notice tone="warning" actions={<Button onClick={() => (isOpen.value = true)}>Review</Button>}>
        <b>{formatCount(tools.length, 'imported tool')} to review.</b>{' '}
        {tools.length === 1 ? 'It is' : 'They are'} on, but a new import would start{' '}
        {tools.length === 1 ? 'it' : 'them'} off, as deprecated or about secrets or administration.
      </Notice>
      {isOpen.value && (
        <ReviewDialog tools={tools} onDecided={review.reload} onClose={() => (isOpen.value = false)} />
      )}
    </>
  );
}
