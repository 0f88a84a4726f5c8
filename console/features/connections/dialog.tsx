import type { JSX } from 'preact';
import type {
  ConnectionDryRunResult,
  ConnectionUsers,
  ConnectionView,
} from '../../../protocol/admin/connections.ts';
import { api } from '../../api/client.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount, formatList, splitLines } from '../../ui/format.ts';
import { runWithErrorToast, showToast } from '../../ui/toasts.tsx';
import { confirmCancellation } from '../tools/cancelled-calls.ts';
import { ConnectionNameField, SecretFields } from './secret-fields.tsx';
import { EMPTY_SECRET, toConnectionInput, toReplacementValues } from './secret-values.ts';
import { testConnection } from './test-connection.ts';

const MAX_LISTED_NAMES = 20;

/** Requests a confirmation if the new origins block a tool or a server that works now. Throws if the owner declines. */
async function confirmBlocking(after?: ConnectionUsers, before?: ConnectionUsers): Promise<void> {
  const groups = (
    [
      ['mcpServers', 'MCP server'],
      ['tools', 'tool'],
    ] as const
  ).flatMap(([key, noun]) => {
    const names = [...new Set(after?.[key]).difference(new Set(before?.[key]))];
    return names.length ? { names, count: formatCount(names.length, noun) } : [];
  });
  if (!groups.length) return;
  const isConfirmed = await requestConfirmation({
    title: `This change breaks ${formatList(groups.map(({ count }) => count))}`,
    body: `The connection would no longer be sent to the origin of ${formatList(
      groups.flatMap(({ names }) => names),
      MAX_LISTED_NAMES,
    )}. Calls will fail until the URL and the origins match again.`,
    confirmLabel: 'Save anyway',
    isDanger: true,
  });
  if (!isConfirmed) throw new Error('Not saved. The origins are unchanged.');
}

export function ConnectionDialog({
  existing,
  onClose,
}: {
  existing: ConnectionView | null;
  onClose(): void;
}): JSX.Element {
  const { values, bindField } = useDraft({
    connection: existing?.name ?? '',
    origins: existing?.origins.join('\n') ?? '',
  });
  const secretDraft = useDraft(existing ? toReplacementValues(existing) : EMPTY_SECRET);
  const isOAuth = secretDraft.values.type === 'oauth2';

  async function saveConnection(): Promise<void> {
    const name = values.connection.trim();
    const path = encodePath`/connections/${name}`;
    const body = {
      ...toConnectionInput(secretDraft.values),
      origins: splitLines(values.origins),
      version: existing?.version ?? 0,
    };
    const { blocked, cancelledCalls } = await api.put<ConnectionDryRunResult>(
      withQuery(path, { dryRun: true }),
      body,
    );
    await confirmBlocking(blocked, existing?.blocked);
    await confirmCancellation(cancelledCalls);
    await api.put(path, body);
    invalidateTopics('catalog');
    showToast('Saved. The secret is never shown again.');
    // Not awaited: the connection is saved whatever the provider answers, so the dialog closes.
    if (isOAuth) void runWithErrorToast(() => testConnection(name));
  }

  return (
    <FormDialog
      title={existing ? `Replace ${existing.name}` : 'New connection'}
      submitLabel={isOAuth ? 'Save and test' : 'Save'}
      onSubmit={saveConnection}
      onClose={onClose}
    >
      {existing ? (
        <p>Any change takes the secret again.</p>
      ) : (
        <ConnectionNameField {...bindField('connection')} />
      )}
      <SecretFields draft={secretDraft} />
      <TextField
        label="Origins it may be sent to"
        hint={existing ? 'One a line.' : 'One a line. Left empty, its first use decides.'}
        placeholder="https://api.example.com"
        rows={2}
        isCode
        required={!!existing?.origins.length}
        {...bindField('origins')}
      />
    </FormDialog>
  );
}
