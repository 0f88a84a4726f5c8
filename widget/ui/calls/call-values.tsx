import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeCall, type DescribedCall } from '../../../protocol/display/describe-call.ts';
import { hasHiddenFieldText } from '../../../protocol/display/display-value.ts';
import { useUi } from '../context/context.ts';
import type { PreviewState } from './display-state.ts';
import { useReaderLocale } from './reader-locale.ts';
import { FieldList } from './value.tsx';

interface CallValuesProps {
  call: DescribedCall;
  /** Without it, no record is shown. */
  previewState: PreviewState | undefined;
}

/** The record that a call touches, as the site gave it, and below it every argument. */
export function CallValues({ call, previewState }: CallValuesProps): JSX.Element {
  const { t } = useUi();
  const locale = useReaderLocale();
  const { recordFields, argumentFields } = useMemo(() => describeCall(call, { locale }), [call, locale]);
  const isTruncated = call.preview?.isTruncated;
  const hasRecord = previewState === 'ready' ? recordFields.length > 0 || isTruncated : !!previewState;
  const isProblem = previewState === 'failed' || previewState === 'not_found';

  return (
    <>
      {hasRecord && (
        <div class="record" part="record" role="group" aria-label={t('record')}>
          <p class="caption">{t('record')}</p>
          {previewState === 'ready' ? (
            <FieldList fields={recordFields} allowsTables />
          ) : (
            <p class={isProblem ? 'warning' : 'hint'}>{t(`preview_${previewState!}`)}</p>
          )}
          {isTruncated && <p class="hint">{t('preview_partial')}</p>}
        </div>
      )}
      {argumentFields.length > 0 && (
        <div class="arguments">
          <FieldList fields={argumentFields} />
        </div>
      )}
      {hasHiddenFieldText([...recordFields, ...argumentFields]) && (
        <p class="warning">{t('hidden_characters')}</p>
      )}
    </>
  );
}
