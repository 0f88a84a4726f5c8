import type { JSX } from 'preact';
import { findModelGroup, type SecretSetting } from '../../../protocol/admin/settings.ts';
import { TextField } from '../../forms/fields.tsx';
import { saveSettings } from '../../state/global-resources.ts';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { getKeyDestination, isModelKeyStale, STALE_KEY_MESSAGE } from './form-values.ts';
import type { SettingsSectionProps } from './page.tsx';

const PLACEHOLDERS = {
  environment: 'Set in the environment, which outranks this',
  stored: 'Stored. Type a new one to replace it',
  none: 'Not set',
};

export function SecretField({
  setting,
  label,
  hint,
  draft,
  settings,
}: SettingsSectionProps & { setting: SecretSetting; label: string; hint: string }): JSX.Element {
  const source = settings.secrets[setting];
  const secret = draft.values[setting];
  const modelGroup = findModelGroup(setting);
  const isStale = modelGroup && isModelKeyStale(draft.values, modelGroup);

  function setText(text: string): void {
    const destination = modelGroup && getKeyDestination(draft.values, modelGroup);
    draft.setValues({ [setting]: text ? { text, destination } : draft.savedValues[setting] });
  }

  async function removeSecret(): Promise<void> {
    const body = 'Whatever relies on it stops working until you set a new one.';
    if (
      !(await requestConfirmation({
        title: `Remove “${label}”?`,
        body,
        confirmLabel: 'Remove',
        isDanger: true,
      }))
    )
      return;
    setText('');
    await saveSettings({ [setting]: null, version: settings.version });
  }

  return (
    <div class="with-button">
      <TextField
        label={label}
        type="password"
        hint={hint}
        placeholder={PLACEHOLDERS[source ?? 'none']}
        disabled={source === 'environment'}
        name={setting}
        value={'text' in secret && !isStale ? secret.text : ''}
        error={isStale ? STALE_KEY_MESSAGE : undefined}
        onChange={setText}
      />
      {source === 'stored' && (
        <Button label={`Remove: ${label}`} onClick={removeSecret}>
          Remove
        </Button>
      )}
    </div>
  );
}
