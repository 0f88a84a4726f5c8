import type { JSX } from 'preact';
import type { DryRunResult } from '../../../protocol/admin/dry-run.ts';
import type { ImportedApiView, ImportOptionsResult } from '../../../protocol/admin/openapi.ts';
import { api } from '../../api/client.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount } from '../../ui/format.ts';
import { InlineCredentialNotice } from '../connections/inline-credentials.tsx';
import { listUsedPublicValues } from '../connections/request-record.ts';
import { confirmCancellation } from '../tools/cancelled-calls.ts';
import { SourceSettingsFields } from './fields.tsx';
import { parseSourceSettings, toSourceSettingValues, toUnvalidatedSettings } from './values.ts';

interface ImportSettingsDialogProps {
  importedApi: ImportedApiView;
  onClose(): void;
}

/** Requests a confirmation if `toolCount` is above 0, and throws if the owner declines. */
async function confirmDisabling(toolCount: number): Promise<void> {
  if (!toolCount) return;
  const isConfirmed = await requestConfirmation({
    title: `This change switches ${formatCount(toolCount, 'tool')} off`,
    body: 'Visitors would act with this credential. After saving, switch on the tools that they may use with it.',
    confirmLabel: 'Save anyway',
    isDanger: true,
  });
  if (!isConfirmed) throw new Error('Not saved. No tool was switched off.');
}

/** Edits an import's rule, headers and bound arguments, without its document. */
export function ImportSettingsDialog({ importedApi, onClose }: ImportSettingsDialogProps): JSX.Element {
  const { values, setValues, changedFields } = useDraft({
    ...toSourceSettingValues(importedApi),
    publicValues: importedApi.publicValues ?? [],
  });
  const record = { ...importedApi, ...toUnvalidatedSettings(values), publicValues: values.publicValues };

  async function saveSettings(): Promise<void> {
    const settings = {
      ...parseSourceSettings(values, importedApi),
      publicValues: listUsedPublicValues(record),
    };
    // Only the changed fields, so that another member's concurrent change to the others is kept.
    const patch = Object.fromEntries(changedFields.map((field) => [field, settings[field]]));
    const path = encodePath`/openapi/${importedApi.name}`;
    const dryRun = await api.patch<ImportOptionsResult & DryRunResult>(
      withQuery(path, { dryRun: true }),
      patch,
    );
    await confirmDisabling(dryRun.switchedOff.length);
    await confirmCancellation(dryRun.cancelledCalls);
    await api.patch(path, patch);
    invalidateTopics('catalog');
  }

  return (
    <FormDialog
      title={`All tools of ${importedApi.name}`}
      submitLabel="Save"
      onSubmit={saveSettings}
      onClose={onClose}
    >
      <SourceSettingsFields values={values} onChange={setValues} />
      <InlineCredentialNotice
        record={record}
        onPublicValuesChange={(publicValues) => setValues({ publicValues })}
      />
    </FormDialog>
  );
}
