import { useSignal } from '@preact/signals';
import { Download, Eraser } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Erasure } from '../../../protocol/admin/audit.ts';
import { api } from '../../api/client.ts';
import { withQuery } from '../../api/paths.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { ConversationList } from './conversations.tsx';
import { downloadExport } from './download.ts';

/** Erases after a confirmation. Resolves to the server's description of any data that it has yet to remove. */
async function eraseVisitorData(path: string, id: string): Promise<string | undefined> {
  const body =
    'Their conversations and calls are deleted for good. The audit log notes only that an erasure took place.';
  if (
    !(await requestConfirmation({
      title: `Erase all data of ${id}?`,
      body,
      confirmLabel: 'Erase',
      isDanger: true,
    }))
  )
    return undefined;
  const { conversations, calls, pending } = await api.delete<Erasure>(path);
  invalidateTopics('calls');
  showToast(`Erased ${formatCount(conversations, 'conversation')} and ${formatCount(calls, 'call')}.`);
  return pending;
}

export function VisitorDataSection(): JSX.Element {
  const id = getQueryParam('id').trim();
  const subject = { [getQueryParam('by') === 'visitor' ? 'visitor' : 'user']: id };
  const path = withQuery('/visitor-data', subject);
  const lastErasure = useSignal<{ path: string; pending: string }>();
  async function eraseSubject(): Promise<void> {
    const pending = await eraseVisitorData(path, id);
    lastErasure.value = pending ? { path, pending } : undefined;
  }
  return (
    <>
      <Card
        title="One person’s data"
        description="For when someone asks for a copy of their data, or to be forgotten."
      >
        <div class="columns">
          <SelectField
            label="Find by"
            options={{ '': 'User ID: the sub of their token', visitor: 'Visitor ID: one browser' }}
            {...bindQueryParam('by')}
          />
          <TextField label="ID" isCode {...bindQueryParam('id')} />
        </div>
        <div class="row">
          <Button icon={Download} disabled={!id} onClick={() => downloadExport(path)}>
            Export
          </Button>
          <Button icon={Eraser} disabled={!id} onClick={eraseSubject}>
            Erase
          </Button>
          {id && (
            <a class="button quiet" href={withQuery('/activity', subject)}>
              Their calls
            </a>
          )}
        </div>
        {lastErasure.value?.path === path && (
          <Notice tone="warning" role="status">
            {lastErasure.value.pending}
          </Notice>
        )}
      </Card>
      {id && <ConversationList subject={subject} />}
    </>
  );
}
