import type { ComponentChildren, JSX } from 'preact';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checklist, type ChecklistProps } from './checklist.tsx';

interface ChecklistDialogProps extends ChecklistProps {
  title: string;
  description: string;
  /** The buttons that act on the ticked items. */
  children: ComponentChildren;
  onClose(): void;
}

/** A dialog with a scrolling checklist, and actions on its selection. */
export function ChecklistDialog(props: ChecklistDialogProps): JSX.Element {
  const { title, description, children, onClose, ...checklistProps } = props;
  return (
    <Dialog title={title} onClose={onClose} isWide>
      <p>{description}</p>
      <div class="stack review-list">
        <Checklist {...checklistProps} />
      </div>
      <div class="actions">
        <Button onClick={onClose}>Close</Button>
        {children}
      </div>
    </Dialog>
  );
}
