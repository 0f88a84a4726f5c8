import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { isSameResource } from '../../../protocol/admin/mcp-oauth.ts';
import type { McpServerView } from '../../../protocol/admin/mcp-servers.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { navigateTo } from '../../state/router.ts';
import { Notice } from '../../ui/notice.tsx';
import { InlineCredentialNotice } from '../connections/inline-credentials.tsx';
import { listUsedPublicValues, shouldMoveOnSave } from '../connections/request-record.ts';
import { ConnectionField, RouteFields } from '../connections/route-fields.tsx';
import { toRoute, toRouteValues } from '../connections/route-values.ts';
import { saveWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { SourceSettingsFields } from '../source-settings/fields.tsx';
import {
  parseSourceSettings,
  toSourceSettingValues,
  toUnvalidatedSettings,
} from '../source-settings/values.ts';
import { useHasAccount } from './has-account.ts';

export const getMcpServerPath = (name: string): string => encodePath`/mcp-servers/${name}`;

export function McpServerDialog({
  server,
  onClose,
}: {
  server?: McpServerView;
  onClose(): void;
}): JSX.Element {
  // Fixed at mount, so that a save sends the `version` that the owner saw and a concurrent change is a conflict.
  const existing = useRef(server).current;
  const { values, bindField, setValues } = useDraft({
    name: existing?.name ?? '',
    url: existing?.url ?? '',
    listUrl: existing?.listUrl ?? '',
    listConnection: existing?.listConnection ?? '',
    publicValues: existing?.publicValues ?? [],
    ...toRouteValues(existing, existing?.url),
    ...toSourceSettingValues(existing),
  });
  const record = {
    url: values.url.trim(),
    listUrl: values.listUrl.trim() || null,
    listConnection: values.listConnection || null,
    publicValues: values.publicValues,
    ...toRoute(values),
    ...toUnvalidatedSettings(values),
  };
  const disconnectsAccount =
    useHasAccount(existing) &&
    (record.connection !== existing?.connection || !isSameResource(existing?.url ?? '', record.url));
  async function saveServer(): Promise<void> {
    const path = getMcpServerPath(values.name.trim());
    const query = { moveCredential: shouldMoveOnSave(record) || undefined };
    const publicValues = listUsedPublicValues(record);
    await saveWithCancellationWarning('put', withQuery(path, query), {
      ...record,
      ...parseSourceSettings(values, existing),
      publicValues: publicValues.length ? publicValues : undefined,
      version: existing?.version ?? 0,
    });
    if (existing) invalidateTopics('catalog');
    else navigateTo(path);
  }
  return (
    <FormDialog
      title={existing ? `Edit ${existing.name}` : 'Connect an MCP server'}
      submitLabel={existing ? 'Save' : 'Connect'}
      onSubmit={saveServer}
      onClose={onClose}
    >
      {!existing && (
        <TextField
          label="Name"
          hint="The names of its tools start with this."
          isCode
          required
          {...bindField('name')}
        />
      )}
      <TextField
        label="URL"
        hint="Its Streamable HTTP address, or a path on your own site."
        placeholder="https://mcp.example.com/mcp"
        isCode
        required
        {...bindField('url')}
      />
      <InlineCredentialNotice
        record={record}
        onPublicValuesChange={(publicValues) => setValues({ publicValues })}
      />
      <RouteFields values={values} onChange={setValues} />
      {disconnectsAccount && (
        <Notice tone="warning" role="status">
          Saving disconnects the account, whose access is only for the present URL and connection.
        </Notice>
      )}
      <SourceSettingsFields values={values} onChange={setValues} />
      <details open={!!(values.listUrl || values.listConnection) || values.url.startsWith('/') || undefined}>
        <summary>Listing its tools</summary>
        <div class="columns">
          <TextField
            label="Listed at"
            hint="A path is otherwise tried on the first allowed origin."
            isCode
            {...bindField('listUrl')}
          />
          <ConnectionField
            label="Listed with"
            hint="For a list that needs a sign-in of its own."
            {...bindField('listConnection')}
          />
        </div>
      </details>
    </FormDialog>
  );
}
