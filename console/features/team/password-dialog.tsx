import type { JSX } from 'preact';
import { MIN_PASSWORD_LENGTH } from '../../../protocol/admin/team.ts';
import { api } from '../../api/client.ts';
import { useDraft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { showToast } from '../../ui/toasts.tsx';

export function PasswordDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { values, bindField } = useDraft({ current: '', password: '' });
  async function changePassword(): Promise<void> {
    await api.put('/session/password', values);
    showToast('Your password was changed.');
  }
  return (
    <FormDialog
      title="Change your password"
      submitLabel="Change password"
      onSubmit={changePassword}
      onClose={onClose}
    >
      <TextField
        label="Current password"
        type="password"
        autocomplete="current-password"
        required
        {...bindField('current')}
      />
      <TextField
        label="New password"
        type="password"
        hint={`At least ${MIN_PASSWORD_LENGTH} characters.`}
        required
        {...bindField('password')}
      />
    </FormDialog>
  );
}
