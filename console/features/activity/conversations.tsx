import { useSignal } from '@preact/signals';
import { MessagesSquare } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ConversationView, Transcript } from '../../../protocol/admin/conversations.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import { api } from '../../api/client.ts';
import { encodePath, withQuery, type QueryParams } from '../../api/paths.ts';
import { useLoader, usePagedList } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { DescriptionList } from '../../ui/description-list.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { PaginationFooter, ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { ErasableResourceView } from './erasable-resource-view.tsx';
import { TranscriptView } from './transcript.tsx';
import { VisitorLink } from './visitor.tsx';

const ConversationTitle = ({ conversation }: { conversation: ConversationView }): JSX.Element => (
  <ExactText text={conversation.title || 'Untitled'} />
);

/** With `subject`, lists only the conversations of that `visitor` or `user`. */
export function ConversationList({ subject }: { subject?: QueryParams }): JSX.Element {
  const list = usePagedList<List<ConversationView>>(withQuery('/conversations', subject ?? {}), [
    'conversations',
  ]);
  return (
    <>
      <ResourceView resource={list}>
        {({ items }) =>
          items.length ? (
            <Table label="Conversations" columns={['Conversation', 'Visitor', 'Last active']}>
              {items.map((conversation) => (
                <tr key={conversation.id}>
                  <th scope="row">
                    <a href={encodePath`/activity/conversations/${conversation.id}`}>
                      <ConversationTitle conversation={conversation} />
                    </a>
                  </th>
                  <td>
                    <VisitorLink identity={conversation} />
                  </td>
                  <td class="fit muted">
                    <Timestamp value={conversation.updatedAt} />
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <EmptyState icon={MessagesSquare} title="No conversations">
              {subject
                ? `None is stored under this ID. ${subject.user ? 'It must match in full. For a guest, find by visitor ID.' : 'The short ID in lists is enough.'}`
                : 'They appear here once a visitor writes to the assistant.'}
            </EmptyState>
          )
        }
      </ResourceView>
      <PaginationFooter list={list} />
    </>
  );
}

/** Fetches the last `pageCount` pages of a conversation, and joins them in chronological order. */
async function fetchTranscriptPages(id: string, pageCount: number, signal: AbortSignal) {
  const path = encodePath`/conversations/${id}`;
  let transcript = await api.get<Transcript>(path, signal);
  for (let pageIndex = 1; pageIndex < pageCount && transcript.more; pageIndex++) {
    const earlierPage = await api.get<Transcript>(withQuery(path, { before: transcript.more }), signal);
    transcript = { ...earlierPage, items: [...earlierPage.items, ...transcript.items] };
  }
  return transcript;
}

export function ConversationPage({ id }: { id: string }): JSX.Element {
  const pageCount = useSignal(1);
  const transcript = useLoader(
    `${id} ${pageCount.value}`,
    (signal) => fetchTranscriptPages(id, pageCount.value, signal),
    ['conversations'],
  );
  return (
    <Page title="Conversation" backLink={['/activity/conversations', 'Conversations']} isNarrow>
      <ErasableResourceView resource={transcript} noun="conversation">
        {({ conversation, items, more }) => (
          <Card title={<ConversationTitle conversation={conversation} />}>
            <DescriptionList
              items={{
                Visitor: <VisitorLink identity={conversation} />,
                'Last active': <Timestamp value={conversation.updatedAt} />,
              }}
            />
            {more > 0 && <Button onClick={() => pageCount.value++}>Show earlier messages</Button>}
            <TranscriptView items={items} />
          </Card>
        )}
      </ErasableResourceView>
    </Page>
  );
}
