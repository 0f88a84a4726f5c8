import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { toObject, flattenSchema } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import type { Confirmation } from '../../state/chat-model.ts';
import { useElementId } from '../components/element-id.ts';
import { ExactText } from '../components/exact-text.tsx';
import { Icon } from '../components/icon.tsx';
import { createLazyChunk } from '../components/lazy-chunk.tsx';
import { useUi } from '../context/context.ts';
import { useSubmission } from '../submission/submission.tsx';
import { AddressNotice } from './address-notice.tsx';
import { useArming } from './arming.ts';
import { CallValues } from './call-values.tsx';
import { useChangeNotice } from './change-notice.ts';
import { getCallLabel } from './display-state.ts';
import { usePreviewWait } from './preview-wait.ts';
import { StepUpNotice } from './step-up-notice.tsx';

const FormChunk = createLazyChunk(() => import('../forms/form.tsx'));

const SIDE_EFFECT_ICONS = {
  read: 'M2 10q8-11 16 0-8 11-16 0m6 0a2 2 0 1 0 4 0 2 2 0 0 0-4 0',
  write: 'm4 16 1-4 8-8 3 3-8 8z',
  destructive: 'M10 3 2 17h16zm0 5.5v3.5m0 2.4v.1',
};

interface ConfirmDialogProps extends Confirmation {
  /** Changes whenever something other than a resize moves the dialog. */
  layoutKey: string;
}

/** Shows a call's side effect, the record that it touches and all of its arguments, with Edit, Cancel and Confirm. */
export function ConfirmDialog({ layoutKey, ...confirmation }: ConfirmDialogProps): JSX.Element {
  const { call, question, isSigningIn } = confirmation;
  const { chat, t, inputRef } = useUi();
  const id = useElementId();
  const dialogRef = useRef<HTMLDivElement>(null);
  const savedEdit = call.editable ? chat.getEdit(call.id) : undefined;
  const [isEditing, setEditing] = useState(!!savedEdit);
  /** False for a form restored after a reload, which must not take the focus from the page. */
  const hasToggled = useRef(false);
  const proposedArgsJson = JSON.stringify(call.args);
  const { isWaiting, previewState } = usePreviewWait(confirmation);
  const contentKey = [layoutKey, isEditing, proposedArgsJson, question, previewState, call.version].join();
  const isArmed = useArming(dialogRef, contentKey);
  const { hasChanged, recordConfirm } = useChangeNotice(call, () => {
    if (isEditing) toggleEditing();
  });
  const wasPressedUnarmed = useRef(false);
  const { submit, isPending, errorNotice } = useSubmission();
  const sideEffect = getSideEffect(call.permission);
  const schema = call.inputSchema ?? {};
  const hasFields =
    Object.keys({ ...call.args, ...toObject(flattenSchema(schema, schema).properties) }).length > 0;

  /** A press that begins before the dialog is armed must not confirm, even if it ends afterwards. */
  function recordPressStart() {
    wasPressedUnarmed.current = !isArmed.peek() || isWaiting;
  }

  function confirmCall(args?: JsonObject) {
    const isEarlyPress = wasPressedUnarmed.current;
    wasPressedUnarmed.current = false;
    if (isArmed.peek() && !isWaiting && !isEarlyPress)
      submit(
        () => chat.confirm(call.id, JSON.stringify(args) === proposedArgsJson ? undefined : args),
        () => {
          // A late preview leaves the call unconfirmed, so its edit must still survive a reload.
          const isOutdated = chat.confirmations
            .peek()
            .some((current) => current.call.id === call.id && current.call.version !== call.version);
          if (!isOutdated) chat.setEdit(call.id);
          recordConfirm();
        },
      );
  }

  function toggleEditing() {
    chat.setEdit(call.id);
    hasToggled.current = true;
    setEditing(!isEditing);
    dialogRef.current!.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const isCharacterKey = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (event.key === 'Escape') {
      event.preventDefault();
      if (isEditing) toggleEditing();
      else chat.decline(call.id);
    } else if (isCharacterKey && event.target === dialogRef.current) {
      // The dialog took the focus while the visitor was starting their next message.
      inputRef.current!.focus();
    }
  }

  const addressNotice = call.addressWarning && <AddressNotice warning={call.addressWarning} />;
  const actions = (
    <>
      {hasChanged && <p class="actions-notice">{t('confirm_again')}</p>}
      {call.stepUp && (isSigningIn || !errorNotice) ? (
        <StepUpNotice isSigningIn={isSigningIn} />
      ) : (
        errorNotice
      )}
      <div class="actions">
        {call.editable && hasFields && (
          <button type="button" class="quiet" onClick={toggleEditing}>
            {t(isEditing ? 'edit_discard' : 'edit')}
          </button>
        )}
        <button type="button" onClick={() => chat.decline(call.id)}>
          {t('cancel')}
        </button>
        <button
          class="primary"
          part="confirm"
          aria-disabled={!isArmed.value || isWaiting || isPending}
          onPointerDown={recordPressStart}
          onKeyDown={recordPressStart}
          onClick={() => {
            // While editing, the click submits the form, which confirms with the edited arguments.
            if (!isEditing) confirmCall();
          }}
        >
          {t('confirm')}
        </button>
      </div>
    </>
  );

  return (
    <div
      ref={dialogRef}
      class={`confirmation ${sideEffect}`}
      part="confirmation"
      role="alertdialog"
      aria-labelledby={`${id}-title`}
      aria-describedby={isEditing ? undefined : `${id}-details`}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <p class="effect">
        <Icon path={SIDE_EFFECT_ICONS[sideEffect]} />
        {t(`effect_${sideEffect}`)}
      </p>
      <h3 id={`${id}-title`}>
        {call.undoOf && `${t('undo')}: `}
        <ExactText text={getCallLabel(call)} />
      </h3>
      {isEditing && addressNotice}
      {isEditing && (
        <CallValues
          call={{ args: {}, boundArgs: call.boundArgs, preview: call.preview }}
          previewState={previewState}
        />
      )}
      {isEditing ? (
        <FormChunk fallback={<button onClick={toggleEditing}>{t('back')}</button>}>
          {({ Form }) => (
            <Form
              schema={schema}
              initialArgs={savedEdit ?? call.args}
              label={t('edit')}
              autoFocus={hasToggled.current}
              onChange={(args) => chat.setEdit(call.id, args)}
              onSubmit={confirmCall}
            >
              {actions}
            </Form>
          )}
        </FormChunk>
      ) : (
        <>
          <div id={`${id}-details`} class="details">
            {call.via === 'mcp' && <p class="requester">{t('mcp_request')}</p>}
            {(question || (call.description && call.description !== call.title)) && (
              <p class={question ? undefined : 'hint'}>
                <ExactText text={question || call.description} />
              </p>
            )}
            {addressNotice}
            <CallValues call={call} previewState={previewState} />
          </div>
          {actions}
        </>
      )}
    </div>
  );
}
