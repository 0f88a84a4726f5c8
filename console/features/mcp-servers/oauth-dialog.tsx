import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { OAuthRedirect, OAuthStatus } from '../../../protocol/admin/mcp-oauth.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { useDraft } from '../../forms/draft.ts';
import { CheckboxField, TextField } from '../../forms/fields.tsx';
import { FoldedSection } from '../../forms/folded-section.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { CopyableText } from '../../ui/code-block.tsx';
import { Notice } from '../../ui/notice.tsx';
import { getMcpServerPath } from './dialog.tsx';

interface OAuthDialogProps {
  serverName: string;
  status: OAuthStatus;
  onClose(): void;
}

/** States what a grant allows, takes an optional client, and then leaves the console for the provider. */
export function OAuthDialog({ serverName, status, onClose }: OAuthDialogProps): JSX.Element {
  const { values, bindField } = useDraft({ clientId: '', clientSecret: '', registerClient: false });
  const isClientRequired = useSignal(false);
  const redirectOrigin = new URL(status.redirectUri).origin;

  async function startAuthorization(): Promise<void> {
    try {
      const { authorizationUrl } = await api.post<OAuthRedirect>(
        `${getMcpServerPath(serverName)}/oauth/start`,
        {
          clientId: values.clientId.trim() || undefined,
          clientSecret: values.clientSecret.trim() || undefined,
          registerClient: values.registerClient,
        },
      );
      location.assign(authorizationUrl);
    } catch (error) {
      if (hasErrorCode(error, 'client_required')) isClientRequired.value = true;
      throw error;
    }
  }

  return (
    <FormDialog
      title={`Connect an account to ${serverName}`}
      submitLabel="Continue to sign in"
      onSubmit={startAuthorization}
      onClose={onClose}
    >
      <Notice tone="warning">
        <b>Visitors will act as the account that you connect.</b> Through the tools that you import, they can
        read and change whatever it can. Use an account that has only the access they need.
      </Notice>
      {status.state === 'disconnected' && (
        <p>The tools will be offered to signed-in users only. You can change that under Edit afterwards.</p>
      )}
      {redirectOrigin !== location.origin && (
        <Notice>
          The provider will send you back to <code>{redirectOrigin}</code>. If that is not this console’s
          address, set <code>SYNCANIX_PUBLIC_URL</code> first.
        </Notice>
      )}
      <FoldedSection summary="OAuth client" isUsed={isClientRequired.value}>
        <p>
          Most providers need nothing here. If yours has you create a client or an app, give it this redirect
          URI.
        </p>
        <CopyableText text={status.redirectUri} noun="redirect URI" />
        <TextField
          label="Client ID"
          hint={status.clientId && 'Leave both empty to keep the stored client.'}
          placeholder={status.clientId ?? undefined}
          isCode
          {...bindField('clientId')}
        />
        <TextField label="Client secret" type="password" {...bindField('clientSecret')} />
        {(status.clientId || status.redirectUri.startsWith('https:')) && !values.clientId && (
          <CheckboxField
            label="Register a new client"
            hint="For a provider that says it does not know the client, or can’t reach this server."
            {...bindField('registerClient')}
          />
        )}
      </FoldedSection>
    </FormDialog>
  );
}
