import { signal, useSignal } from '@preact/signals';
import { createContext, type ComponentChildren, type JSX } from 'preact';
import { formatLabel } from '../../protocol/tools/names.ts';
import { isVersionConflict, listIssues } from '../api/errors.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { assignIssues, type ControlDescription, type FormErrors } from './form-errors.ts';

/** The enclosing form's error messages, keyed by control name. */
export const FieldErrorsContext = createContext(signal<Record<string, string>>({}));

type FormControl = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLFieldSetElement;

function describeControl(control: FormControl): ControlDescription {
  const caption = 'labels' in control ? control.labels?.[0] : control.querySelector('legend');
  return { name: control.name, label: caption?.textContent ?? formatLabel(control.name) };
}

/** Opens every collapsed section around `element`, since a hidden control can't take the focus. */
function revealControl(element: Element | null | undefined): void {
  const details = element?.closest('details');
  if (!details) return;
  details.open = true;
  revealControl(details.parentElement);
}

/** The browser reports only the first invalid control, and reports nothing if that one is hidden. */
const revealFirstInvalid = ({ currentTarget }: Event): void =>
  revealControl((currentTarget as Element).querySelector(':is(input, select, textarea):invalid'));

/** Assigns the issues of `error` to the controls of `form`, and reveals and focuses the first invalid one. */
function assignErrorsToForm(error: Error, form: HTMLFormElement): FormErrors {
  const controls = [...form.querySelectorAll<FormControl>('[name]')];
  const errors = assignIssues(listIssues(error), controls.map(describeControl));
  const firstInvalidControl = controls.find(({ name }) => name === errors.firstInvalidName);
  revealControl(firstInvalidControl);
  firstInvalidControl?.focus();
  return errors;
}

interface FormProps {
  /** What it throws is shown in the form: each issue at its field, and the rest above the buttons. */
  onSubmit(): unknown;
  /** Adds a Discard button. */
  onDiscard?(): void;
  submitLabel?: string;
  /** Shown before the submit button. */
  actions?: ComponentChildren;
  /** Keeps the buttons in view while a long form scrolls. */
  hasStickyFooter?: boolean;
  children?: ComponentChildren;
}

export function Form({
  onSubmit,
  onDiscard,
  submitLabel,
  actions,
  hasStickyFooter,
  children,
}: FormProps): JSX.Element {
  const fieldErrorsByName = useSignal<Record<string, string>>({});
  const formErrorMessage = useSignal('');
  const isBusy = useSignal(false);

  function clearErrors(): void {
    fieldErrorsByName.value = {};
    formErrorMessage.value = '';
  }

  function handleDiscard(): void {
    clearErrors();
    onDiscard?.();
  }

  async function handleSubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    event.stopPropagation();
    if (isBusy.value) return;
    const form = event.currentTarget as HTMLFormElement;
    isBusy.value = true;
    clearErrors();
    try {
      await onSubmit();
    } catch (error) {
      const { fieldErrors, formError } = assignErrorsToForm(error as Error, form);
      fieldErrorsByName.value = fieldErrors;
      formErrorMessage.value = formError;
    }
    isBusy.value = false;
  }

  return (
    <form
      class="stack"
      aria-busy={isBusy.value}
      onSubmit={handleSubmit}
      onInvalidCapture={revealFirstInvalid}
    >
      <FieldErrorsContext.Provider value={fieldErrorsByName}>{children}</FieldErrorsContext.Provider>
      <div class={hasStickyFooter ? 'form-foot sticky' : 'form-foot'}>
        {formErrorMessage.value && (
          <Notice tone="danger" role="alert">
            {formErrorMessage.value}
          </Notice>
        )}
        {(submitLabel || actions) && (
          <div class="actions">
            {actions}
            {onDiscard && <Button onClick={handleDiscard}>Discard</Button>}
            {submitLabel && (
              <button class="button primary" aria-busy={isBusy.value}>
                {submitLabel}
              </button>
            )}
          </div>
        )}
      </div>
    </form>
  );
}

/** A form in a dialog, which closes after a successful submit. */
export function FormDialog({
  title,
  onClose,
  onSubmit,
  ...formProps
}: FormProps & { title: string; onClose(): void }): JSX.Element {
  async function submitAndClose(): Promise<void> {
    try {
      await onSubmit();
    } catch (error) {
      if (!isVersionConflict(error)) throw error;
      throw new Error(
        'Not saved: someone else, or you in another tab, changed or deleted this meanwhile. Cancel to see how it is now.',
        { cause: error },
      );
    }
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...formProps} onSubmit={submitAndClose} actions={<Button onClick={onClose}>Cancel</Button>} />
    </Dialog>
  );
}
