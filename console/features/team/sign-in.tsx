import type { JSX } from 'preact';
import type { Session } from '../../../protocol/admin/team.ts';
import { api, session } from '../../api/client.ts';
import { useDraft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { Form } from '../../forms/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { AuthLayout } from './auth-layout.tsx';

export function SignInPage({ needsSetup }: { needsSetup: boolean }): JSX.Element {
  const { values, bindField } = useDraft({ email: '', password: '' });
  const signIn = async () => (session.value = await api.post<Session>('/session', values));
  return (
    <AuthLayout title="Sign in">
      {needsSetup && (
        <Notice>
          This server has no owner’s password yet. Open the link that it printed when it started. Starting it
          again prints a new one.
        </Notice>
      )}
      <Form onSubmit={signIn} submitLabel="Sign in">
        <TextField label="Email" type="email" autocomplete="username" required {...bindField('email')} />
        <TextField
          label="Password"
          type="password"
          autocomplete="current-password"
          required
          {...bindField('password')}
        />
      </Form>
    </AuthLayout>
  );
}
