import { batch, signal } from '@preact/signals';
import type { JSX } from 'preact';
import {
  MIN_PASSWORD_LENGTH,
  type LinkAnswer,
  type LinkView,
  type Session,
} from '../../../protocol/admin/team.ts';
import { api, session } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { useDraft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { Form } from '../../forms/form.tsx';
import { useLoader } from '../../state/resource.ts';
import { navigateTo } from '../../state/router.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice } from '../../ui/notice.tsx';
import { AuthLayout } from './auth-layout.tsx';

/** The token of the open one-time link, or an empty string. */
export const linkToken = signal('');

async function acceptLink(link: LinkView, answer: LinkAnswer): Promise<void> {
  const newSession = await api.post<Session>('/links/accept', answer);
  batch(() => {
    if (link.kind === 'setup') navigateTo('/setup', { replace: true });
    session.value = newSession;
    linkToken.value = '';
  });
}

/** Resolves to the link if it needs a form. A demo link is accepted at once. */
async function inspectLink(token: string): Promise<LinkView | undefined> {
  try {
    const link = await api.post<LinkView>('/links/inspect', { token });
    if (link.kind !== 'demo') return link;
    await acceptLink(link, { token });
  } catch (error) {
    // A signed-in member who opens a used link again goes to the console, with no error.
    if (!hasErrorCode(error, 'not_found') || !session.peek()?.member) throw error;
    linkToken.value = '';
  }
  return undefined;
}

function getHeading({ kind, role }: LinkView): { title: string; description?: string } {
  if (kind === 'recovery') return { title: 'Choose a new password' };
  if (kind === 'setup') {
    return {
      title: 'Welcome to Syncanix',
      description: 'Create the owner’s account. Putting the assistant on your site comes next.',
    };
  }
  return { title: 'Join the team', description: `You were invited as an ${role}.` };
}

function AccountForm({ link, token }: { link: LinkView; token: string }): JSX.Element {
  const { values, bindField } = useDraft({ email: link.email ?? '', name: '', password: '' });
  const isRecovery = link.kind === 'recovery';
  const { title, description } = getHeading(link);
  const submitAccount = () =>
    acceptLink(link, { token, ...(isRecovery ? { password: values.password } : values) });
  return (
    <AuthLayout title={title} description={description}>
      <Form onSubmit={submitAccount} submitLabel={isRecovery ? 'Set password' : 'Create account'}>
        <TextField
          label="Email"
          type="email"
          autocomplete="username"
          required
          disabled={!!link.email}
          {...bindField('email')}
        />
        {!isRecovery && (
          <TextField label="Name" hint="Optional." autocomplete="name" {...bindField('name')} />
        )}
        <TextField
          label="Password"
          type="password"
          hint={`At least ${MIN_PASSWORD_LENGTH} characters.`}
          required
          {...bindField('password')}
        />
      </Form>
    </AuthLayout>
  );
}

export function OneTimeLinkPage({ token }: { token: string }): JSX.Element | null {
  const { data, error, reload } = useLoader(token, () => inspectLink(token));
  if (!error.value) return data.value ? <AccountForm link={data.value} token={token} /> : null;
  if (!hasErrorCode(error.value, 'not_found'))
    return (
      <AuthLayout title="The link can’t be opened">
        <ErrorNotice error={error.value} onRetry={reload} />
      </AuthLayout>
    );
  return (
    <AuthLayout
      title="This link no longer works"
      description="It has been used, or has expired. Sign in, or ask an owner for a new one."
    >
      <Button variant="primary" onClick={() => (linkToken.value = '')}>
        Go to sign-in
      </Button>
    </AuthLayout>
  );
}
