import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { WEBHOOK_EVENTS, type WebhookEvent, type WebhookView } from '../../../protocol/admin/webhooks.ts';
import { MASK } from '../../../tool-runtime/relay/mask.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { CheckboxField, TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { showSecretDialog } from '../../ui/secret-dialog.tsx';

const EVENT_DESCRIPTIONS: Record<WebhookEvent, string> = {
  'conversation.started': 'A visitor starts a conversation.',
  'approval.requested': 'A call waits for staff.',
  'call.finished': 'A call ends, in any way.',
  'policy.changed': 'A tool or a setting changes.',
  'alert.raised': 'The server needs your attention, such as when a daily limit is reached.',
};

/** The server returns `secret` only when it has just generated one. */
export function showSigningSecret({ secret }: WebhookView): void {
  if (!secret) return;
  showSecretDialog({
    title: 'Its signing secret',
    description: 'Your receiver checks each delivery with it.',
    noun: 'secret',
    text: secret,
  });
}

export function WebhookDialog({ webhook, onClose }: { webhook?: WebhookView; onClose(): void }): JSX.Element {
  // Fixed at mount, so that a save sends the `version` that the owner saw and a concurrent change is a conflict.
  const existing = useRef(webhook).current;
  const { values, bindField, setValues } = useDraft({
    name: existing?.name ?? '',
    url: existing?.url ?? '',
    events: existing?.events ?? [...WEBHOOK_EVENTS],
  });
  const toggleEvent = (event: WebhookEvent, isSelected: boolean) =>
    setValues({
      events: WEBHOOK_EVENTS.filter((candidate) =>
        candidate === event ? isSelected : values.events.includes(candidate),
      ),
    });

  async function saveWebhook(): Promise<void> {
    if (!values.events.length) throw new Error('Tick at least one event.');
    const body = {
      url: values.url.trim(),
      events: values.events,
      enabled: existing?.enabled,
      version: existing?.version ?? 0,
    };
    showSigningSecret(await api.put<WebhookView>(encodePath`/webhooks/${values.name.trim()}`, body));
    invalidateTopics('catalog');
  }

  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : 'New webhook'}
      submitLabel="Save"
      onSubmit={saveWebhook}
      onClose={onClose}
    >
      {!existing && <TextField label="Name" isCode required {...bindField('name')} />}
      <TextField
        label="URL"
        hint={
          existing?.url.includes(MASK)
            ? 'Its secret part is masked, and is kept unless you enter another URL.'
            : undefined
        }
        placeholder="https://example.com/hooks/syncanix"
        isCode
        required
        {...bindField('url')}
      />
      <fieldset class="rows">
        <legend>Events</legend>
        {WEBHOOK_EVENTS.map((event) => (
          <CheckboxField
            label={event}
            hint={EVENT_DESCRIPTIONS[event]}
            value={values.events.includes(event)}
            onChange={(isSelected) => toggleEvent(event, isSelected)}
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}
