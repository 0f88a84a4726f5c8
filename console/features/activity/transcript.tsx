import type { JSX } from 'preact';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import type { Item, NoticeCode } from '../../../protocol/wire/events.ts';
import { isOwnerSignedIn } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { formatList } from '../../ui/format.ts';
import { ExactText } from '../../ui/value-view.tsx';
import { AbilityBadge } from './call-sources.tsx';
import { CallStateBadge } from './call-state.tsx';

const NOTICE_DESCRIPTIONS: Partial<Record<NoticeCode, string>> = {
  model_failed: 'The model did not answer.',
  step_limit: 'The reply reached the limit of steps.',
  stopped: 'The visitor stopped the reply.',
  budget_spent: 'The day’s model tokens were spent.',
  truncated: 'The reply was cut off at its length limit.',
  truncated_call: 'The reply was cut off, so none of its calls ran.',
  refused: 'The model or its content filter refused to answer.',
  unavailable: 'The tool that fits these words best is not offered to this visitor.',
  paused: 'The visitor was told that actions are paused.',
  sign_in: 'The visitor was asked to sign in.',
  restored: 'A restore from a backup interrupted this turn.',
  no_match: 'No tool matched these words.',
};

export const getCallPath = (id: string): string => encodePath`/activity/calls/${id}`;
export const getCallTitle = ({ tool, title }: { tool: string; title: string }): string =>
  getToolLabel({ name: tool, title });

function TranscriptEntry({ item, currentCallId }: { item: Item; currentCallId?: string }): JSX.Element {
  if (item.type === 'notice')
    return <li class="annotation">{NOTICE_DESCRIPTIONS[item.code] ?? 'The visitor was shown a notice.'}</li>;
  if (item.type === 'offer')
    return (
      <li class="annotation">
        Offered <ExactText text={formatList(item.tools.map(getToolLabel))} />
        <small>An ability’s title comes from the browser.</small>
      </li>
    );
  if (item.type === 'message')
    return (
      <li class={item.role}>
        <small>{item.role === 'visitor' ? 'Visitor' : 'Assistant'}</small>
        <ExactText text={item.text} />
      </li>
    );
  const title = <ExactText text={getCallTitle(item)} />;
  const isLinked = item.id !== currentCallId && isOwnerSignedIn();
  return (
    <li class="call" aria-current={item.id === currentCallId || undefined}>
      {isLinked ? <a href={getCallPath(item.id)}>{title}</a> : <b>{title}</b>}
      {item.runsOn === 'page' && <AbilityBadge />}
      <CallStateBadge {...item} />
    </li>
  );
}

/** `currentCallId` highlights the call that the page shows. */
export const TranscriptView = ({
  items,
  currentCallId,
}: {
  items: Item[];
  currentCallId?: string;
}): JSX.Element => (
  <ol class="transcript">
    {items.map((item) => (
      <TranscriptEntry key={item.id} item={item} currentCallId={currentCallId} />
    ))}
  </ol>
);
