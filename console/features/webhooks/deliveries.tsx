import './webhooks.css';
import { Send } from 'lucide-preact';
import type { JSX } from 'preact';
import type { List } from '../../../protocol/admin/lists.ts';
import { isSuccessfulAttempt, type Attempt, type Delivery } from '../../../protocol/admin/webhooks.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { invalidateTopics } from '../../state/live-updates.ts';
import { usePagedList } from '../../state/resource.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { formatCount } from '../../ui/format.ts';
import { formatIfJson } from '../../ui/json.ts';
import { Section } from '../../ui/page.tsx';
import { PaginationFooter, ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { showToast } from '../../ui/toasts.tsx';

const DELIVERY_STATE_LABELS = {
  pending: ['Pending', 'accent'],
  held: ['Held', 'warning'],
  delivered: ['Delivered', 'good'],
  failed: ['Failed', 'danger'],
} as const;

const describeAttempt = ({ status, error }: Attempt): string =>
  [status && `Status ${status}`, error].filter(Boolean).join('. ');

async function sendDelivery(path: string): Promise<void> {
  const attempt = (await api.post<Delivery>(path)).attempts.at(-1)!;
  invalidateTopics('deliveries');
  // The delivery's `state` may result from an earlier attempt, so the last attempt is checked instead.
  if (!isSuccessfulAttempt(attempt)) throw new Error(`It was not delivered. ${describeAttempt(attempt)}`);
  showToast('It was delivered.');
}

const AttemptList = ({ attempts }: { attempts: Attempt[] }): JSX.Element => (
  <ol class="attempts">
    {attempts.map((attempt) => (
      <li key={attempt.number} value={attempt.number}>
        {describeAttempt(attempt)}
        <small>
          <Timestamp value={attempt.at} isAbsolute />
          {attempt.manual && ', with Send again'}
        </small>
      </li>
    ))}
  </ol>
);

function DeliveryRow({
  id,
  type,
  state,
  payload,
  attempts,
  createdAt,
  nextAttemptAt,
}: Delivery): JSX.Element {
  const lastAttempt = attempts.at(-1);
  const [label, tone] = DELIVERY_STATE_LABELS[state === 'pending' && !nextAttemptAt ? 'held' : state];
  return (
    <tr class="delivery">
      <th scope="row">
        <button
          class="plain"
          onClick={() =>
            requestConfirmation({ title: type, body: <CodeBlock text={formatIfJson(payload)} /> })
          }
        >
          {type}
        </button>
        <small>
          <Timestamp value={createdAt} isAbsolute />
        </small>
      </th>
      <td class="fit">
        <Badge tone={tone}>{label}</Badge>
      </td>
      <td>
        {lastAttempt ? describeAttempt(lastAttempt) : 'Not sent yet'}
        {state === 'delivered' && lastAttempt && !isSuccessfulAttempt(lastAttempt) && (
          <small>An earlier attempt was delivered.</small>
        )}
        {nextAttemptAt && (
          <small>
            Next attempt <Timestamp value={nextAttemptAt} isAbsolute />
          </small>
        )}
        {lastAttempt && (
          <details>
            <summary>{formatCount(lastAttempt.number, 'attempt')}</summary>
            <AttemptList attempts={attempts} />
          </details>
        )}
      </td>
      <td class="fit">
        <Button variant="quiet" onClick={() => sendDelivery(encodePath`/deliveries/${id}/retry`)}>
          Send again
        </Button>
      </td>
    </tr>
  );
}

/** The delivery log of the webhook at the API path `path`. */
export function DeliveryLog({ path }: { path: string }): JSX.Element {
  // Enabling or disabling the webhook is a catalog change, and changes each `nextAttemptAt`.
  const deliveries = usePagedList<List<Delivery>>(`${path}/deliveries`, ['deliveries', 'catalog']);
  const testButton = (
    <Button icon={Send} onClick={() => sendDelivery(`${path}/test`)}>
      Send a test
    </Button>
  );
  return (
    <Section title="Deliveries" actions={testButton}>
      <ResourceView resource={deliveries}>
        {({ items }) =>
          items.length ? (
            <Table label="Deliveries" columns={['Event', 'State', 'Last answer']} hasActions>
              {items.map((delivery) => (
                <DeliveryRow key={delivery.id} {...delivery} />
              ))}
            </Table>
          ) : (
            <EmptyState icon={Send} title="Nothing has been sent yet">
              Send a test to check your receiver.
            </EmptyState>
          )
        }
      </ResourceView>
      <PaginationFooter list={deliveries} />
    </Section>
  );
}
