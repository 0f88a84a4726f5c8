import './approvals.css';
import { Inbox } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CallSummary } from '../../../protocol/admin/calls.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import { api } from '../../api/client.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { hasDraft } from '../../forms/draft.ts';
import { backlogResource } from '../../state/global-resources.ts';
import { useLoader } from '../../state/resource.ts';
import { getQueryParam, navigateTo } from '../../state/router.ts';
import { Badge } from '../../ui/badge.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { formatCount } from '../../ui/format.ts';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { TitleSourceBadge } from '../activity/call-sources.tsx';
import { getCallTitle } from '../activity/transcript.tsx';
import { VisitorName } from '../activity/visitor.tsx';
import { getNoteDraftKey, ReviewPanel } from './review.tsx';

const TWO_COLUMN_MEDIA_QUERY = '(min-width: 761px)';
/** The inbox holds one page at a time, since every change to a call reloads it. */
const PAGE_SIZE = 25;

/** The path of the inbox page that starts at `cursor`, with the call `id` under review. */
const getInboxPath = (cursor: string, id?: string): string =>
  withQuery(id ? encodePath`/approvals/${id}` : '/approvals', { cursor });

function RequestLink({
  call,
  href,
  isCurrent,
}: {
  call: CallSummary;
  href: string;
  isCurrent: boolean;
}): JSX.Element {
  const profileLabel = call.profile?.name ?? call.profile?.email;
  const linkRef = useRef<HTMLAnchorElement>(null);
  useLayoutEffect(() => {
    if (isCurrent) linkRef.current?.scrollIntoView({ block: 'nearest' });
  }, [isCurrent]);
  return (
    <a ref={linkRef} href={href} aria-current={isCurrent || undefined}>
      <b class="truncated">
        <ExactText text={getCallTitle(call)} />
      </b>
      <Timestamp value={call.createdAt} />
      <small class="truncated">
        {profileLabel ? <ExactText text={profileLabel} /> : <VisitorName identity={call} />}
      </small>
      {call.question && (
        <small class="truncated question">
          <ExactText text={call.question} />
        </small>
      )}
      <span class="row tight">
        <TitleSourceBadge call={call} />
        {call.hold && <Badge tone="warning">On hold</Badge>}
        {hasDraft(getNoteDraftKey(call.id)) && <Badge tone="accent">Unsent note</Badge>}
      </span>
    </a>
  );
}

export function ApprovalsPage({ id }: { id?: string }): JSX.Element {
  const cursor = getQueryParam('cursor');
  const path = withQuery('/calls?state=awaiting_staff&brief=true', { limit: PAGE_SIZE, cursor });
  const inbox = useLoader(
    path,
    async (signal) => ({ ...(await api.get<List<CallSummary>>(path, signal)), cursor }),
    ['calls', 'catalog'],
  );
  const pendingCount = backlogResource.data.value?.awaitingStaff;
  // Until the page for a new `cursor` has loaded, `inbox` still holds the previous one.
  const page = inbox.data.value?.cursor === cursor ? inbox.data.value : undefined;
  const otherCalls = page?.items.filter((call) => call.id !== id) ?? [];
  const nextCallId = (otherCalls.findLast((call) => !call.hold) ?? otherCalls.at(-1))?.id;
  const isPastEnd = !!cursor && page?.items.length === 0;

  // The call under review is in the URL, so that a list update can't replace it just before a click.
  useLayoutEffect(() => {
    if (isPastEnd) navigateTo(getInboxPath('', id), { replace: true });
    else if (!id && nextCallId && matchMedia(TWO_COLUMN_MEDIA_QUERY).matches)
      navigateTo(getInboxPath(cursor, nextCallId), { replace: true });
  }, [id, nextCallId, isPastEnd]);

  return (
    <Page
      title="Approvals"
      description={
        pendingCount
          ? `${formatCount(pendingCount, 'request')} ${pendingCount === 1 ? 'waits' : 'wait'} for a decision.`
          : 'Calls that run only once a team member agrees.'
      }
    >
      <div class={id ? 'inbox reviewing' : 'inbox'}>
        <div class="stack">
          <ResourceView resource={inbox}>
            {({ items, cursor: loadedCursor }) =>
              items.length ? (
                <nav class="requests" aria-label="Waiting requests">
                  {items.map((call) => (
                    <RequestLink
                      key={call.id}
                      call={call}
                      href={getInboxPath(loadedCursor, call.id)}
                      isCurrent={call.id === id}
                    />
                  ))}
                </nav>
              ) : (
                !loadedCursor && (
                  <EmptyState icon={Inbox} title="Nothing is waiting">
                    Calls to a tool that is set to “Staff approve” appear here as they are made.
                  </EmptyState>
                )
              )
            }
          </ResourceView>
          {(cursor || page?.nextCursor) && (
            <nav class="pager" aria-label="Pages of requests">
              {cursor && (
                <a class="button" href={getInboxPath('')}>
                  Newest
                </a>
              )}
              {page?.nextCursor && (
                <a class="button" href={getInboxPath(page.nextCursor)}>
                  Older requests
                </a>
              )}
            </nav>
          )}
        </div>
        {id && (
          <ReviewPanel
            key={id}
            id={id}
            inboxPath={getInboxPath(cursor)}
            nextPath={nextCallId && getInboxPath(cursor, nextCallId)}
          />
        )}
      </div>
    </Page>
  );
}
