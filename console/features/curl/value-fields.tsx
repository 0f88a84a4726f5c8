import type { JSX } from 'preact';
import { listPlaceholders } from '../../../tool-runtime/http/template/placeholders.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import {
  describeValue,
  getInput,
  getRole,
  type CurlChoices,
  type RequestValue,
  type ValueRole,
} from './values.ts';

const ROLE_LABELS: Record<ValueRole, string> = {
  secret: 'Secret',
  parameter: 'Parameter',
  fixed: 'Fixed text',
};
const LOCATION_LABELS: Record<RequestValue['in'], string> = {
  header: 'Header',
  query: 'Query',
  path: 'Path',
  body: 'Body',
  userinfo: 'Basic authentication',
};

interface ChoicesProps {
  choices: CurlChoices;
  onChange(choices: CurlChoices): void;
}

function ValueRow({ value, choices, onChange }: ChoicesProps & { value: RequestValue }): JSX.Element {
  const { id, name, parts, pastedText } = value;
  const role = getRole(value, choices);
  const placeholders = [...new Set(listPlaceholders(parts))];
  const setInput = (placeholder: string, text: string) =>
    onChange({
      ...choices,
      inputs: { ...choices.inputs, [id]: { ...choices.inputs[id], [placeholder]: text } },
    });
  return (
    <div class="curl-value">
      <div class="title-stack">
        <code class="truncated">{name || placeholders.join(', ')}</code>
        <small>{LOCATION_LABELS[value.in]}</small>
      </div>
      <SelectField
        label={`Treat ${describeValue(value)} as`}
        hideLabel
        options={ROLE_LABELS}
        disabled={value.in === 'userinfo'}
        value={role}
        onChange={(nextRole) => onChange({ ...choices, roles: { ...choices.roles, [id]: nextRole } })}
      />
      <div class="curl-inputs">
        {role === 'parameter' ? (
          <small>The model fills in {placeholders.join(', ')}.</small>
        ) : (
          placeholders.map((placeholder) => (
            <TextField
              label={`Value of ${pastedText === undefined ? placeholder : describeValue(value)}`}
              hideLabel
              type={role === 'secret' ? 'password' : 'text'}
              isCode
              placeholder={pastedText === undefined ? `Enter ${placeholder}` : undefined}
              required={pastedText !== '' && (role === 'secret' || pastedText === undefined)}
              value={getInput(value, placeholder, choices)}
              onChange={(text) => setInput(placeholder, text)}
            />
          ))
        )}
      </div>
    </div>
  );
}

/** Shows the secrets and the placeholders, and folds the other headers and query values. */
export function ValueFields({ values, ...props }: ChoicesProps & { values: RequestValue[] }): JSX.Element {
  const mainValues = values.filter(({ defaultRole }) => defaultRole !== 'fixed');
  const otherValues = values.filter(
    ({ defaultRole, in: location, name }) =>
      defaultRole === 'fixed' &&
      (location === 'query' || (location === 'header' && !/^content-type$/i.test(name))),
  );
  const renderRows = (rows: RequestValue[]) => (
    <div class="curl-values">
      {rows.map((value) => (
        <ValueRow key={value.id} value={value} {...props} />
      ))}
    </div>
  );
  return (
    <>
      {mainValues.length > 0 && (
        <fieldset>
          <legend>Secrets and parameters</legend>
          {renderRows(mainValues)}
        </fieldset>
      )}
      {otherValues.length > 0 && (
        <details>
          <summary>Other headers and query values ({otherValues.length})</summary>
          {renderRows(otherValues)}
        </details>
      )}
    </>
  );
}
