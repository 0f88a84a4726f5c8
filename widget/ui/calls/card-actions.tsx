import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CallItem } from '../../../protocol/wire/events.ts';
import { useUi } from '../context/context.ts';
import { useExpiringFailure } from '../submission/expiring-failure.ts';

/** An open tab starts its call, or shows its dialog, well within this timeout. */
const STALL_TIMEOUT_MS = 2_000;

/** Whether `condition` has been true continuously for STALL_TIMEOUT_MS. */
function useStall(condition: boolean): boolean {
  const [hasElapsed, setElapsed] = useState(false);
  useEffect(() => {
    setElapsed(false);
    if (!condition) return;
    const timer = setTimeout(() => setElapsed(true), STALL_TIMEOUT_MS);
    return () => clearTimeout(timer);
  }, [condition]);
  return condition && hasElapsed;
}

interface CardActions {
  /** The call is `ready`, but the tab that owns it has not started it. */
  isStalled: boolean;
  buttons: JSX.Element[];
  /** The text that explains why the last Undo failed. */
  undoError?: string;
}

/** Returns the Continue, Withdraw and Undo buttons that apply to `call`. */
export function useCardActions(call: CallItem): CardActions {
  const { chat, t, describeError, focusInput } = useUi();
  const { id, state, held } = call;
  const needsVisitor = state === 'awaiting_visitor' || call.ask;
  const undoFailure = useExpiringFailure();
  const isPaused = chat.paused.value;
  useEffect(() => {
    undoFailure.value = undefined;
  }, [isPaused]);

  const hasDialog = chat.confirmations.value.some((confirmation) => confirmation.call.id === id);
  const isReadyElsewhere = state === 'ready' && call.runsOn !== 'server' && call.tab !== chat.tab;
  const isStuck = useStall(!held && !hasDialog && (needsVisitor || isReadyElsewhere));
  const canResume = !hasDialog && chat.resumableCallIds.value.includes(id) && (needsVisitor || isStuck);
  const canUndo = chat.undoableCallIds.value.includes(id);

  async function undoCall() {
    undoFailure.value = await chat.undo(id);
  }

  const renderButton = (key: 'review' | 'withdraw' | 'undo', runAction: () => unknown): JSX.Element => (
    <button
      key={key}
      onClick={() => {
        focusInput();
        runAction();
      }}
    >
      {t(key)}
    </button>
  );
  const buttons: JSX.Element[] = [];
  if (canResume) buttons.push(renderButton('review', () => chat.review(id)));
  if (held || state === 'awaiting_staff' || isStuck)
    buttons.push(renderButton('withdraw', () => chat.withdraw(id)));
  if (canUndo) buttons.push(renderButton('undo', undoCall));

  const failure = canUndo ? undoFailure.value : undefined;
  const cause =
    failure?.code === 'forbidden'
      ? t(isPaused ? 'reason_paused' : 'reason')
      : failure && describeError(failure);
  return {
    isStalled: isStuck && !needsVisitor,
    buttons,
    undoError: cause && `${t('undo_refused')} ${cause}`,
  };
}
