import type { ComponentChildren, JSX } from 'preact';
import { formatLabel } from '../../protocol/tools/names.ts';
import { isVersionConflict } from '../api/errors.ts';
import { invalidateTopics } from '../state/live-updates.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { showToast } from '../ui/toasts.tsx';
import type { Draft } from './draft.ts';
import { Form } from './form.tsx';

interface DraftFormProps<Values extends object> {
  draft: Draft<Values>;
  /** Saves the draft with the `version` that it was rendered against, and resolves to the stored values. */
  onSave(): Promise<Values>;
  /** Formats the saved value of a conflicting field. The default is its text or JSON. */
  describeField?(field: keyof Values & string): string | undefined;
  submitLabel?: string;
  children: ComponentChildren;
}

const formatValue = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** A form over a record that others may change concurrently. It saves only once each conflict is resolved. */
export function DraftForm<Values extends object>(props: DraftFormProps<Values>): JSX.Element {
  const { draft, onSave, describeField, submitLabel = 'Save', children } = props;

  async function saveDraft(): Promise<void> {
    if (draft.conflictingFields.length)
      throw new Error('Not saved. First choose between your version and theirs.');
    const storedValues = await onSave().catch((error: Error) => {
      if (!isVersionConflict(error)) throw error;
      invalidateTopics('catalog');
      throw new Error(
        'Not saved: someone else, or you in another tab, changed this first. That change is shown now, and your edits here are kept.',
      );
    });
    draft.markSaved(storedValues);
    showToast('Saved.');
  }

  const conflictNotice = draft.conflictingFields.length > 0 && (
    <Notice
      tone="warning"
      role="alert"
      actions={
        <>
          <Button onClick={draft.takeTheirs}>Use theirs</Button>
          <Button onClick={draft.keepMine}>Keep mine</Button>
        </>
      }
    >
      <b>Someone else, or you in another tab, changed this while you were editing.</b>
      {draft.conflictingFields.map((field) => (
        <p class="conflict-value">
          {formatLabel(field)} is now:{' '}
          <code>{(describeField?.(field) ?? formatValue(draft.savedValues[field])) || '(empty)'}</code>
        </p>
      ))}
    </Notice>
  );

  return (
    <Form
      onSubmit={saveDraft}
      onDiscard={draft.isDirty ? draft.discard : undefined}
      submitLabel={submitLabel}
      hasStickyFooter={draft.isDirty}
      actions={
        draft.isDirty && (
          <>
            {conflictNotice}
            <span class="unsaved">Unsaved changes</span>
          </>
        )
      }
    >
      {children}
    </Form>
  );
}
