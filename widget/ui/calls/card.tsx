import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { isOpenState } from '../../../protocol/calls.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';
import { ExactText } from '../components/exact-text.tsx';
import { Icon } from '../components/icon.tsx';
import { createLazyChunk } from '../components/lazy-chunk.tsx';
import { useUi } from '../context/context.ts';
import { useCardActions } from './card-actions.tsx';
import {
  describePartialResult,
  getCallLabel,
  getDisplayOutcome,
  getDisplayState,
  type DisplayState,
} from './display-state.ts';
import { CallValues } from './call-values.tsx';

const ResultChunk = createLazyChunk(() => import('./result.tsx'));

const CLOCK_ICON = 'M10 5v5l3 2';
const SPINNER_ICON = 'M10 5a5 5 0 1 1-5 5';
const STATE_ICONS: Partial<Record<DisplayState, string>> = {
  held: 'M8 6.5v7m4-7v7',
  other_tab: CLOCK_ICON,
  awaiting_visitor: CLOCK_ICON,
  awaiting_staff: CLOCK_ICON,
  ready: SPINNER_ICON,
  running: SPINNER_ICON,
  succeeded: 'm6 10.5 3 3 5-6.5',
  failed: 'm7 7 6 6m0-6-6 6',
  unknown: 'M10 6v5m0 3v.1',
};

/** A call in the transcript. With `isLive`, its initial state is announced too, and not only later changes. */
export function CallCard({ call, isLive }: { call: CallItem; isLive: boolean }): JSX.Element {
  const ui = useUi();
  const { t, findText, announce } = ui;
  const { note, held } = call;
  const { reason: reasonCode, result } = getDisplayOutcome(call);
  const { isStalled, buttons, undoError } = useCardActions(call);
  const state = getDisplayState(call, isStalled);
  const name = getCallLabel(call);
  const title = call.undoOf ? `${t('undo')}: ${name}` : name;
  const reason = reasonCode && (findText(`reason_${reasonCode}`) ?? t('reason'));
  const partialText = describePartialResult(call, ui).join(' ');
  const statusText = t(`state_${state}`);
  const hasValues =
    Object.keys({ ...call.args, ...call.boundArgs }).length > 0 ||
    !!call.question ||
    !!call.preview?.fields.length;
  // In command mode no model reply describes the result, so it is always shown.
  const isResultInline = call.via === 'command' && !!result;
  const [isExpanded, setExpanded] = useState(false);

  const announcedState = useRef(isLive ? undefined : state);
  useEffect(() => {
    if (announcedState.current !== state && (held || state === 'awaiting_staff' || !isOpenState(call.state)))
      announce(`${title}: ${statusText} ${reason ?? partialText}`.trim());
    announcedState.current = state;
  }, [state]);

  const resultSection = result && (
    <div class="outcome" role="group" aria-label={t('result')}>
      {call.partial?.errors?.map((error) => (
        <p class="warning">
          <ExactText text={error} />
        </p>
      ))}
      <ResultChunk>{({ ResultValue }) => <ResultValue text={result} />}</ResultChunk>
    </div>
  );

  return (
    <div class={`card ${state}`} part="call" role="group" aria-label={title}>
      <div class="summary">
        <Icon path={STATE_ICONS[state] ?? 'M6.5 10h7'} />
        <div>
          <b>
            <ExactText text={title} />
          </b>
          <p>
            <span>{statusText}</span> {reason && <span>{reason}</span>}
          </p>
          {partialText && <p>{partialText}</p>}
        </div>
        {buttons.length === 1 && buttons}
        {(hasValues || (result && !isResultInline)) && (
          <button
            class="icon"
            aria-label={t('details')}
            title={t('details')}
            aria-expanded={isExpanded}
            onClick={() => setExpanded(!isExpanded)}
          >
            <Icon path={isExpanded ? 'm6 12 4-4 4 4' : 'm6 8 4 4 4-4'} />
          </button>
        )}
      </div>
      {buttons.length > 1 && <div class="card-actions">{buttons}</div>}
      {undoError && (
        <p class="outcome warning" role="alert">
          {undoError}
        </p>
      )}
      {note && (
        <p class="outcome">
          <b>{t('note')}</b> <ExactText text={note} />
        </p>
      )}
      {isExpanded && hasValues && (
        <div class="outcome details">
          {call.question && (
            <p>
              <ExactText text={call.question} />
            </p>
          )}
          <CallValues call={call} previewState={call.preview?.state === 'ready' ? 'ready' : undefined} />
        </div>
      )}
      {(isExpanded || isResultInline) && resultSection}
    </div>
  );
}
