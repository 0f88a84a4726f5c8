import type { JSX } from 'preact';
import { TextField } from '../../forms/fields.tsx';
import { Card } from '../../ui/page.tsx';
import type { SettingsSectionProps } from './page.tsx';
import { SecretField } from './secret-field.tsx';

export function IdentitySettings(props: SettingsSectionProps): JSX.Element {
  const { bindField } = props.draft;
  return (
    <>
      <Card
        title="Visitors’ tokens"
        description="Your page passes a JWT to setTokenProvider. Its claims count once one of these verifies it."
      >
        <SecretField
          setting="identitySecret"
          label="Shared secret"
          hint="For HS256 tokens. At least 16 characters."
          {...props}
        />
        <TextField
          label="JWKS URL"
          hint="For tokens that are signed with a key pair. It needs an issuer and an audience."
          placeholder="https://auth.example.com/.well-known/jwks.json"
          isCode
          {...bindField('identity.jwksUrl')}
        />
        <div class="columns">
          <TextField
            label="Issuer"
            hint="If set, every token’s iss must match."
            isCode
            {...bindField('identity.issuer')}
          />
          <TextField
            label="Audience"
            hint="If set, every token’s aud, azp or client_id must match."
            isCode
            {...bindField('identity.audience')}
          />
        </div>
      </Card>
      <Card
        title="Requests to your API"
        description="A signature lets your API check who asked for a call, and with what arguments."
      >
        <SecretField
          setting="signingSecret"
          label="Signing secret"
          hint="Give your API the same one. At least 16 characters."
          {...props}
        />
      </Card>
    </>
  );
}
