import { useSignal } from '@preact/signals';
import { Plus, Webhook } from 'lucide-preact';
import type { JSX } from 'preact';
import { WEBHOOK_EVENTS, type WebhookView } from '../../../protocol/admin/webhooks.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { useFullList } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Section } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Switch } from '../../ui/switch.tsx';
import { Table } from '../../ui/table.tsx';
import { WebhookDialog } from './dialog.tsx';

export function WebhooksSection(): JSX.Element {
  const webhooks = useFullList<WebhookView>('/webhooks', ['catalog']);
  const isAdding = useSignal(false);
  const addButton = (
    <Button variant="primary" icon={Plus} onClick={() => (isAdding.value = true)}>
      New webhook
    </Button>
  );
  const setEnabled = (name: string, enabled: boolean) =>
    api.patch(encodePath`/webhooks/${name}`, { enabled }).then(webhooks.reload);
  return (
    <Section
      title="Webhooks"
      description="Signed events for your own systems, retried if they fail."
      actions={addButton}
    >
      <ResourceView resource={webhooks}>
        {({ items }) =>
          items.length ? (
            <Table label="Webhooks" columns={['Webhook', 'Events', 'Enabled']} hasActions>
              {items.map(({ name, url, events, enabled }) => (
                <tr key={name} class={enabled ? undefined : 'off'}>
                  <th scope="row">
                    {name}
                    <br />
                    <code>{url}</code>
                  </th>
                  <td data-label="Events">
                    {events.length === WEBHOOK_EVENTS.length ? 'All' : events.join(', ')}
                  </td>
                  <td data-label="Enabled" class="fit">
                    <Switch
                      label={`Enabled: ${name}`}
                      checked={enabled}
                      onChange={(isChecked) => setEnabled(name, isChecked)}
                    />
                  </td>
                  <td class="fit">
                    <a
                      class="button quiet"
                      href={encodePath`/settings/webhooks/${name}`}
                      aria-label={`Open ${name}`}
                    >
                      Open
                    </a>
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <EmptyState icon={Webhook} title="No webhooks yet">
              Add one to hear in your own tools when a call waits for approval, or has finished.
            </EmptyState>
          )
        }
      </ResourceView>
      {isAdding.value && <WebhookDialog onClose={() => (isAdding.value = false)} />}
    </Section>
  );
}
