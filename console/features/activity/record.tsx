import type { JSX } from 'preact';
import { truncateText } from '../../../protocol/display/truncate.ts';
import type { CallView, CallWithSources } from '../../../protocol/admin/calls.ts';
import { describeCall } from '../../../protocol/display/describe-call.ts';
import type { DisplayField } from '../../../protocol/display/display-value.ts';
import type { CallPreview } from '../../../protocol/wire/call-details.ts';
import { Notice } from '../../ui/notice.tsx';
import { ExactText, FieldList } from '../../ui/value-view.tsx';
import { BrowserBadge } from './call-sources.tsx';

const MAX_SUMMARY_VALUES = 3;
const MAX_SUMMARY_VALUE_LENGTH = 40;

function describeMissingRecord({ state, httpStatus }: CallPreview): string {
  if (state === 'unavailable')
    return 'The record was not read, because its read tool was not available for this call.';
  if (state === 'slow') return 'The record did not load in time.';
  if (httpStatus === 404) return 'The record was not found (HTTP 404).';
  return `The record could not be loaded${httpStatus ? ` (HTTP ${httpStatus})` : ''}.`;
}

/** Apart from the record, because it quotes the arguments. */
export function CallQuestion({ call }: { call: CallWithSources }): JSX.Element | null {
  if (!call.question) return null;
  return (
    <p class="row tight">
      <b>
        <ExactText text={call.question} />
      </b>
      {(call.kind === 'ability' || call.fromBrowser.includes('preview')) && <BrowserBadge part="question" />}
    </p>
  );
}

export function CallRecord({
  call,
  fields,
}: {
  call: CallWithSources;
  fields: DisplayField[];
}): JSX.Element | null {
  const { preview } = call;
  if (!preview) return null;
  if (preview.state === 'pending')
    return (
      <p class="muted" role="status">
        Loading the record…
      </p>
    );
  if (preview.state !== 'ready')
    return <Notice tone="warning">{describeMissingRecord(preview)} Only the arguments are shown.</Notice>;
  return (
    <section class="inset" aria-label="Record">
      <div class="row tight">
        <h3>Record</h3>
        <span class="muted">as it was when the visitor asked</span>
        {call.fromBrowser.includes('preview') && <BrowserBadge part="preview" />}
      </div>
      {fields.length > 0 && (
        <div class="argument-values" tabIndex={0}>
          <FieldList fields={fields} />
        </div>
      )}
      {preview.isTruncated && <small>Some of its fields are missing.</small>}
    </section>
  );
}

/** One line that identifies the record, for a row of a list. */
export function RecordSummary({ preview }: Pick<CallView, 'preview'>): JSX.Element | null {
  if (preview?.state !== 'ready') return null;
  const textFields = describeCall({ args: {}, preview })
    .recordFields.flatMap(({ label, value }) => ('text' in value ? { label, text: value.text } : []))
    .slice(0, MAX_SUMMARY_VALUES);
  // Each value has its own direction, so that right-to-left text can't reorder its neighbours.
  return (
    <small class="truncated record-summary">
      {preview.source !== 'server' && 'From the browser · '}
      {textFields.map(({ label, text }, index) => (
        <>
          {index > 0 && ' · '}
          <ExactText text={label} />: <ExactText text={truncateText(text, MAX_SUMMARY_VALUE_LENGTH)} />
        </>
      ))}
    </small>
  );
}
