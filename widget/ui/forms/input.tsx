import { isSafeNumber } from 'lossless-json';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { hasHiddenCharacters } from '../../../protocol/display/hidden-text.ts';
import { toText } from '../../../protocol/display/schema.ts';
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { useElementId } from '../components/element-id.ts';
import { ExactText } from '../components/exact-text.tsx';
import { useUi } from '../context/context.ts';
import { getChoices, getFieldType, type Choice } from './field-schema.ts';

export interface FieldProps {
  /** The schema document, against which `$ref` is resolved. */
  rootSchema: JsonObject;
  schema: JsonObject;
  label: string;
  required: boolean;
  /** Undefined if the field is omitted. */
  value: unknown;
  onChange(value: unknown): void;
}

const INPUT_TYPE_BY_FORMAT: Record<string, string> = { email: 'email', uri: 'url', date: 'date' };
const MAX_SINGLE_LINE_LENGTH = 40;

const toNumber = (value: unknown) => (typeof value === 'number' ? value : undefined);

/** One labelled control, for a scalar or an enumerated value. */
export function Input({ schema, label, required, value, onChange }: FieldProps): JSX.Element {
  const { t } = useUi();
  const id = useElementId();
  // The control is uncontrolled and chosen by the initial value, so a render doesn't revert input such as "1." or "-".
  const [initialValue] = useState(value);
  const type = getFieldType(schema, initialValue);
  const choices: Choice[] | undefined = getChoices({ ...schema, type });
  const hint = toText(schema.description);
  const controlProps = {
    id,
    required: required && initialValue !== null && initialValue !== '',
    'aria-describedby': hint ? `${id}-hint` : undefined,
  };

  function getChoiceLabel({ title, value }: Choice): string {
    if (title) return title;
    if (value === null) return t('none');
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    if (typeof value === 'object') return Object.values(value).join(', ');
    return String(value) || t('empty');
  }

  // A blank field takes the schema's default, so the placeholder shows it.
  const defaultChoice = choices?.find((choice) => choice.value === schema.default) ?? {
    value: schema.default,
  };
  const placeholder =
    required || schema.default == null ? undefined : `${getChoiceLabel(defaultChoice)} (${t('default')})`;
  const inputProps = { ...controlProps, placeholder, defaultValue: String(initialValue ?? '') };

  function onNumberInput({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    const isExact = !input.value || isSafeNumber(input.value);
    // A number beyond double precision arrives as a string of digits. Only such a field may send a string back.
    const keepsDigits = !isExact && typeof initialValue === 'string';
    input.setCustomValidity(isExact || keepsDigits ? '' : t('inexact'));
    if (keepsDigits) onChange(input.value);
    else onChange(input.value ? Number(input.value) : undefined);
  }

  function renderControl() {
    if (choices) {
      const selectedIndex = choices.findIndex(
        (choice) => JSON.stringify(choice.value) === JSON.stringify(value),
      );
      return (
        <select
          {...controlProps}
          onInput={({ currentTarget }) => onChange(choices[parseInt(currentTarget.value)]?.value)}
        >
          {(!required || selectedIndex < 0) && (
            <option value="" selected={selectedIndex < 0}>
              {placeholder}
            </option>
          )}
          {choices.map((choice, index) => (
            <option value={index} selected={index === selectedIndex}>
              {getChoiceLabel(choice)}
            </option>
          ))}
        </select>
      );
    }
    if (type === 'number' || type === 'integer') {
      const [min, max] = [schema.minimum, schema.maximum].map(toNumber);
      return (
        <input
          {...inputProps}
          type="number"
          step={type === 'integer' ? 1 : 'any'}
          min={min}
          max={max}
          onInput={onNumberInput}
        />
      );
    }
    const textProps = {
      ...inputProps,
      dir: 'auto' as const,
      minLength: toNumber(schema.minLength),
      onInput: (event: { currentTarget: { value: string } }) =>
        onChange(event.currentTarget.value || (required ? '' : undefined)),
    };
    // An `input` element strips line breaks, and clips a long value.
    const { defaultValue } = inputProps;
    if (/[\r\n]/.test(defaultValue) || defaultValue.length > MAX_SINGLE_LINE_LENGTH)
      return <textarea {...textProps} rows={3} />;
    const inputType = getOwnProperty(INPUT_TYPE_BY_FORMAT, toText(schema.format)) ?? 'text';
    return <input {...textProps} type={inputType as 'text'} />;
  }

  return (
    <div class="field">
      <label for={id}>
        <ExactText text={label} /> {!required && <small>{t('optional')}</small>}
      </label>
      {renderControl()}
      {hint && (
        <p id={`${id}-hint`} class="hint">
          <bdi>{hint}</bdi>
        </p>
      )}
      {typeof value === 'string' && hasHiddenCharacters(value) && (
        <p class="warning">
          {t('hidden_characters')} <ExactText text={value} />
        </p>
      )}
    </div>
  );
}
