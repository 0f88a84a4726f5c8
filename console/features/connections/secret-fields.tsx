import type { JSX } from 'preact';
import { CONNECTION_NAME } from '../../../protocol/admin/connections.ts';
import type { Draft } from '../../forms/draft.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { FoldedSection } from '../../forms/folded-section.tsx';
import { RowListField } from '../../forms/row-list-field.tsx';
import { CONNECTION_TYPE_LABELS, EMPTY_HEADER_ROW, type SecretValues } from './secret-values.ts';

const secretProps = {
  type: 'password',
  required: true,
  hint: 'It is stored encrypted, and never shown again.',
} as const;

function OAuthFields({ draft: { values, bindField } }: { draft: Draft<SecretValues> }): JSX.Element {
  return (
    <>
      <TextField
        label="Token URL"
        placeholder="https://login.example.com/oauth/token"
        isCode
        required
        {...bindField('tokenUrl')}
      />
      <div class="columns">
        <TextField label="Client ID" isCode required {...bindField('clientId')} />
        <TextField label="Client secret" {...secretProps} {...bindField('clientSecret')} />
      </div>
      <FoldedSection summary="Scopes and audience" isUsed={!!(values.scopes || values.audience)}>
        <div class="columns">
          <TextField label="Scopes" hint="Separated by spaces." isCode {...bindField('scopes')} />
          <TextField
            label="Audience"
            hint="The API’s identifier at the provider."
            isCode
            {...bindField('audience')}
          />
        </div>
      </FoldedSection>
    </>
  );
}

export function SecretFields({ draft }: { draft: Draft<SecretValues> }): JSX.Element {
  const { values, bindField } = draft;
  const renderNameField = (label: string) => (
    <TextField label={label} placeholder="X-Api-Key" isCode required {...bindField('name')} />
  );
  return (
    <>
      <SelectField label="Type" options={CONNECTION_TYPE_LABELS} {...bindField('type')} />
      {values.type === 'bearer' && <TextField label="Token" {...secretProps} {...bindField('token')} />}
      {values.type === 'apiKey' && (
        <>
          <div class="columns">
            <SelectField
              label="Sent in"
              options={{ header: 'A header', query: 'The query' }}
              {...bindField('in')}
            />
            {renderNameField('Sent as')}
          </div>
          <TextField label="Key" {...secretProps} {...bindField('key')} />
        </>
      )}
      {values.type === 'header' && (
        <>
          {renderNameField('Header')}
          <TextField label="Value" {...secretProps} {...bindField('value')} />
        </>
      )}
      {values.type === 'headers' && (
        <RowListField
          legend="Headers"
          noun="header"
          hint="The values are stored encrypted, and never shown again."
          emptyRow={EMPTY_HEADER_ROW}
          {...bindField('headerRows')}
          name="headers"
        >
          {(bindCell) => (
            <>
              <TextField isCode {...bindCell('name', 'Name')} />
              <TextField type="password" {...bindCell('value', 'Value')} />
            </>
          )}
        </RowListField>
      )}
      {values.type === 'oauth2' && <OAuthFields draft={draft} />}
      {values.type === 'basic' && (
        <div class="columns">
          <TextField label="User name" {...bindField('username')} />
          <TextField label="Password" {...secretProps} required={false} {...bindField('password')} />
        </div>
      )}
    </>
  );
}

/** Validated here, since the API's path for it, `name`, is also the path of the header name. */
export const ConnectionNameField = (fieldProps: {
  hint?: string;
  value: string;
  onChange(name: string): void;
}): JSX.Element => (
  <TextField
    label="Connection name"
    isCode
    required
    error={
      fieldProps.value.trim() && !CONNECTION_NAME.test(fieldProps.value.trim())
        ? 'Use up to 64 letters, digits, _ and -.'
        : undefined
    }
    {...fieldProps}
  />
);
