import { useSignal } from '@preact/signals';
import { KeyRound, Pencil, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { WebhookView } from '../../../protocol/admin/webhooks.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { useResource } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { confirmAndDelete } from '../../ui/confirm-and-delete.ts';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { DeliveryLog } from './deliveries.tsx';
import { showSigningSecret, WebhookDialog } from './dialog.tsx';

export function WebhookPage({ name }: { name: string }): JSX.Element {
  const path = encodePath`/webhooks/${name}`;
  const resource = useResource<WebhookView>(path, ['catalog']);
  const webhook = resource.data.value;
  const isEditing = useSignal(false);

  async function rotateSecret(): Promise<void> {
    const body = 'Your receiver will refuse deliveries until it has the new one.';
    if (
      await requestConfirmation({
        title: 'Replace the signing secret?',
        body,
        confirmLabel: 'Replace',
        isDanger: true,
      })
    )
      showSigningSecret(await api.post<WebhookView>(`${path}/secret`));
  }

  const enableWebhook = async () => resource.set(await api.patch<WebhookView>(path, { enabled: true }));

  const actions = webhook && (
    <>
      <Button icon={Pencil} onClick={() => (isEditing.value = true)}>
        Edit
      </Button>
      <Button icon={KeyRound} onClick={rotateSecret}>
        New secret
      </Button>
      <Button
        icon={Trash2}
        onClick={() =>
          confirmAndDelete({
            name,
            path,
            consequence: 'Its waiting deliveries and its log are deleted too.',
            redirectPath: '/settings/webhooks',
          })
        }
      >
        Delete
      </Button>
    </>
  );
  return (
    <Page
      title={name}
      description={webhook?.url}
      backLink={['/settings/webhooks', 'Webhooks']}
      actions={actions}
      isNarrow
    >
      {webhook?.enabled === false && (
        <Notice tone="warning" actions={<Button onClick={enableWebhook}>Switch on</Button>}>
          <b>This webhook is switched off.</b> It gets no new events, and holds those in its queue.
        </Notice>
      )}
      <ResourceView resource={resource}>{() => <DeliveryLog path={path} />}</ResourceView>
      {isEditing.value && <WebhookDialog webhook={webhook} onClose={() => (isEditing.value = false)} />}
    </Page>
  );
}
