import type { ComponentChildren, FunctionComponent, JSX } from 'preact';
import {
  MODEL_GROUPS,
  SECRET_SETTINGS,
  type SettingsPatch,
  type SettingsPreview,
  type SettingsView,
} from '../../../protocol/admin/settings.ts';
import { api } from '../../api/client.ts';
import { createFieldError } from '../../api/errors.ts';
import { DraftForm } from '../../forms/draft-form.tsx';
import { useDraft, type Draft } from '../../forms/draft.ts';
import { saveSettings, settingsResource } from '../../state/global-resources.ts';
import { currentPath } from '../../state/router.ts';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount } from '../../ui/format.ts';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import {
  describeValue,
  isModelKeyStale,
  STALE_KEY_MESSAGE,
  toSettingsFormValues,
  toSettingsPatch,
  type SettingsFormValues,
} from './form-values.ts';

const TABS = {
  '/settings': 'Assistant',
  '/settings/model': 'Model',
  '/settings/network': 'Origins and domains',
  '/settings/identity': 'Identity',
  '/settings/mcp': 'MCP surface',
  '/settings/webhooks': 'Webhooks',
  '/settings/limits': 'Limits',
  '/settings/team': 'Team',
};

export interface SettingsSectionProps {
  draft: Draft<SettingsFormValues>;
  settings: SettingsView;
}
export type SettingsSection = FunctionComponent<SettingsSectionProps>;

const confirmShorterRetention = (days: number): Promise<boolean> =>
  requestConfirmation({
    title: `Keep only the last ${formatCount(days, 'day')}?`,
    body: 'Older conversations, calls and audit entries are deleted for good, starting now.',
    confirmLabel: 'Delete older data',
    isDanger: true,
  });

const confirmEndingCalls = (callCount: number): Promise<boolean> =>
  requestConfirmation({
    title: `End ${formatCount(callCount, 'waiting call')}?`,
    body: 'A call that these settings forbid ends without running, and changing them back will not restore it.',
    confirmLabel: 'Save anyway',
    isDanger: true,
  });

/** Confirms each irreversible effect of `patch`. The server validates it first, so no dialog quotes an invalid value. */
async function confirmEffects(patch: SettingsPatch, settings: SettingsView): Promise<boolean> {
  const { cancelledCalls } = await api.post<SettingsPreview>('/settings/preview', patch);
  if (cancelledCalls && !(await confirmEndingCalls(cancelledCalls))) return false;
  const days = patch.retentionDays;
  return !days || days >= (settings.retentionDays ?? Infinity) || confirmShorterRetention(days);
}

function SettingsEditor({
  section: Fields,
  settings,
}: {
  section: SettingsSection;
  settings: SettingsView;
}): JSX.Element {
  const draft = useDraft(toSettingsFormValues(settings), {
    storageKey: currentPath.value,
    listSecretFields: () => SECRET_SETTINGS,
  });
  async function saveDraft() {
    const staleGroup = MODEL_GROUPS.find((group) => isModelKeyStale(draft.values, group));
    if (staleGroup) throw createFieldError(`${staleGroup}Key`, STALE_KEY_MESSAGE);
    const patch = { ...toSettingsPatch(draft.values, draft.changedFields), version: settings.version };
    if (!(await confirmEffects(patch, settings))) throw new Error('Not saved.');
    await saveSettings(patch);
    return toSettingsFormValues(settingsResource.data.peek()!);
  }
  return (
    <DraftForm
      draft={draft}
      onSave={saveDraft}
      describeField={(field) => describeValue(draft.savedValues[field])}
    >
      <Fields draft={draft} settings={settings} />
    </DraftForm>
  );
}

export const SettingsForm = ({ section }: { section: SettingsSection }): JSX.Element => (
  <ResourceView resource={settingsResource}>
    {(settings) => <SettingsEditor key={currentPath.value} section={section} settings={settings} />}
  </ResourceView>
);

export const SettingsPage = ({ children }: { children: ComponentChildren }): JSX.Element => (
  <Page title="Settings" description="A change is in force as soon as it is saved." tabs={TABS} isNarrow>
    {children}
  </Page>
);
