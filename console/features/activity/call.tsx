import './activity.css';
import type { ComponentChildren, JSX } from 'preact';
import type { CallView, CallWithSources } from '../../../protocol/admin/calls.ts';
import type { Transcript } from '../../../protocol/admin/conversations.ts';
import { isWaitingState } from '../../../protocol/calls.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import { isOwnerSignedIn } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { useResource, type Resource } from '../../state/resource.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { DescriptionList } from '../../ui/description-list.tsx';
import { formatIfJson } from '../../ui/json.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { SideEffectBadge } from '../tools/cells.tsx';
import { CallArguments } from './arguments.tsx';
import { BrowserBadge, SourceNotice, TitleSourceBadge } from './call-sources.tsx';
import { CauseNotice } from './cause-notice.tsx';
import { CallStateBadge, describeReason, describeTransition, getRejecter } from './call-state.tsx';
import { EarlierCallList } from './earlier-calls.tsx';
import { ErasableResourceView } from './erasable-resource-view.tsx';
import { PartialResultNotice } from './partial-result-notice.tsx';
import { AddressNotice, QuotaNotice, StepUpStatus } from './policy-notices.tsx';
import { CallQuestion } from './record.tsx';
import { getCallPath, getCallTitle, TranscriptView } from './transcript.tsx';
import { ProfileEmail, VisitorLink } from './visitor.tsx';

const PROPOSER_LABELS: Record<CallView['via'], string> = {
  preview: 'The preview of another call',
  model: 'The model',
  command: 'The visitor, by hand',
  agent: 'The browser’s agent',
  undo: 'The visitor, as an undo',
  mcp: 'An MCP client',
};

function ConversationCard({ call }: { call: CallView }): JSX.Element {
  const transcript = useResource<Transcript>(encodePath`/calls/${call.id}/transcript?brief=true`, [
    'conversations',
  ]);
  const conversationLink = isOwnerSignedIn() && (
    <a href={encodePath`/activity/conversations/${call.conversation}`}>Read all of it</a>
  );
  return (
    <Card title="Conversation" actions={conversationLink}>
      <ResourceView resource={transcript}>
        {({ items }) => <TranscriptView items={items} currentCallId={call.id} />}
      </ResourceView>
    </Card>
  );
}

const HistoryCard = ({ call }: { call: CallView }): JSX.Element => (
  <Card title="History">
    <ol class="transitions">
      {call.moves.map((transition) => (
        <li>
          <span>
            <b>{describeTransition(transition)}</b> <span class="muted">by {transition.by}</span>
            {transition.reason && <small>{describeReason(transition.reason)}</small>}
          </span>
          <Timestamp value={transition.at} isAbsolute />
        </li>
      ))}
    </ol>
  </Card>
);

/** A call with its conversation and history. `children` are rendered at the end of the call's card. */
export function CallDetails({
  call,
  children,
}: {
  call: CallWithSources;
  children?: ComponentChildren;
}): JSX.Element {
  const hasBrowserPermission = call.fromBrowser.includes('permission');
  const toolName = (
    <span class="row tight">
      <code>{call.tool}</code> <TitleSourceBadge call={call} />
    </span>
  );
  const badges = (
    <>
      {!hasBrowserPermission && <SideEffectBadge sideEffect={getSideEffect(call.permission)} />}
      <span role="status">
        <CallStateBadge {...call} />
      </span>
    </>
  );
  return (
    <div class="stack">
      <Card title={<ExactText text={getCallTitle(call)} />} description={toolName} actions={badges}>
        <SourceNotice call={call} />
        <CallQuestion call={call} />
        <DescriptionList
          items={{
            Visitor: <VisitorLink identity={call} />,
            Name: call.profile?.name && <ExactText text={call.profile.name} />,
            Email: call.profile?.email && (
              <ProfileEmail email={call.profile.email} isUnverified={call.profile.isEmailUnverified} />
            ),
            'Proposed by': call.previewOf ? (
              <a href={getCallPath(call.previewOf)}>{PROPOSER_LABELS[call.via]}</a>
            ) : (
              PROPOSER_LABELS[call.via]
            ),
            Permission: hasBrowserPermission && (
              <span class="row tight">
                {call.permission} <BrowserBadge part="permission" />
              </span>
            ),
            Asked: <Timestamp value={call.createdAt} />,
            Expires: isWaitingState(call.state) && call.expiresAt && <Timestamp value={call.expiresAt} />,
            'Recent sign-in': call.stepUp && <StepUpStatus {...call.stepUp} />,
            'Approved by': call.approvedBy,
            'Rejected by': getRejecter(call),
            'Staff note': call.note && <ExactText text={call.note} />,
          }}
        />
        <QuotaNotice exceededQuota={call.exceededQuota} />
        <AddressNotice addressWarning={call.addressWarning} />
        <CallArguments call={call} />
        {call.result !== null && (
          <section class="field" aria-label="Result">
            <div class="row tight">
              <h3>Result</h3>
              {call.fromBrowser.includes('result') && <BrowserBadge part="result" />}
            </div>
            {call.partial && <PartialResultNotice partial={call.partial} />}
            <CodeBlock text={formatIfJson(call.result)} />
          </section>
        )}
        <CauseNotice cause={call.cause} />
        {call.moves.some(({ state }) => state === 'awaiting_staff') && <EarlierCallList call={call} />}
        {call.hold && (
          <Notice tone="warning" role="status">
            <b>On hold.</b> {describeReason(call.hold)} The request can’t{' '}
            {call.state === 'ready' ? 'run' : 'be approved'} until that changes.
          </Notice>
        )}
        {children}
      </Card>
      <ConversationCard call={call} />
      <HistoryCard call={call} />
    </div>
  );
}

export const useCall = (id: string): Resource<CallWithSources> =>
  useResource(encodePath`/calls/${id}`, ['calls', 'catalog']);

export function CallPage({ id }: { id: string }): JSX.Element {
  const callResource = useCall(id);
  return (
    <Page title="Call" backLink={['/activity', 'Activity']} isNarrow>
      <ErasableResourceView resource={callResource} noun="call">
        {(call) => (
          <CallDetails call={call}>
            {call.state === 'awaiting_staff' && (
              <a href={encodePath`/approvals/${id}`}>Approve or reject it</a>
            )}
          </CallDetails>
        )}
      </ErasableResourceView>
    </Page>
  );
}
