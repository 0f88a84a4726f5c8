import { Search } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { FieldErrorsContext } from './form.tsx';

interface FieldProps<Value> {
  label: string;
  value: Value;
  onChange(value: Value): void;
  /** The field's path in the admin API, by which validation issues are assigned to it. */
  name?: string;
  hint?: ComponentChildren;
  error?: string;
  /** Leaves the label to screen readers, where the layout already identifies the field. */
  hideLabel?: boolean;
  disabled?: boolean;
  required?: boolean;
}

/** Returns a control's attributes and change handler, its label, and its hint or error. */
function useField<Value>({
  label,
  name = '',
  hint,
  error,
  hideLabel,
  disabled,
  required,
  onChange,
}: FieldProps<Value>) {
  const id = useId();
  const fieldErrors = useContext(FieldErrorsContext);
  const errorMessage = error || fieldErrors.value[name];
  const labelElement = (
    <label for={id} class={hideLabel ? 'visually-hidden' : undefined}>
      {label}
    </label>
  );
  const helpElement = (errorMessage || hint) && (
    <small id={`${id}-notes`}>
      {errorMessage ? (
        <span class="field-error" role="alert">
          {errorMessage}
        </span>
      ) : (
        hint
      )}
    </small>
  );
  return {
    labelElement,
    helpElement,
    controlProps: {
      id,
      name: name || undefined,
      disabled,
      required,
      'aria-invalid': !!errorMessage,
      'aria-describedby': helpElement ? `${id}-notes` : undefined,
    },
    handleChange: (value: Value): void => {
      if (fieldErrors.value[name]) fieldErrors.value = { ...fieldErrors.value, [name]: '' };
      onChange(value);
    },
  };
}

interface TextFieldProps extends FieldProps<string> {
  type?: 'text' | 'password' | 'email' | 'url' | 'number' | 'date';
  /** Renders a text area of this many rows. */
  rows?: number;
  isCode?: boolean;
  placeholder?: string;
  autocomplete?: string;
  /** Values that the browser offers while the owner types. */
  suggestions?: string[];
  onPaste?(event: ClipboardEvent): void;
}

export function TextField(props: TextFieldProps): JSX.Element {
  const { type = 'text', rows, isCode, value, placeholder, suggestions, onPaste } = props;
  const listId = useId();
  const { labelElement, helpElement, controlProps, handleChange } = useField(props);
  const inputProps = {
    ...controlProps,
    value,
    placeholder,
    onPaste,
    class: isCode ? 'code' : undefined,
    spellcheck: isCode ? false : undefined,
    autocapitalize: isCode ? ('off' as const) : undefined,
    // A browser would otherwise autofill the member's own password as an API key.
    autocomplete: props.autocomplete ?? (type === 'password' ? 'new-password' : 'off'),
    onInput: (event: Event) => handleChange((event.target as HTMLInputElement).value),
  };
  return (
    <div class="field">
      {labelElement}
      {rows ? (
        <textarea {...inputProps} rows={rows} style={{ '--rows': rows }} />
      ) : (
        <input
          {...inputProps}
          list={suggestions && listId}
          type={type as 'text'}
          step={type === 'number' ? 'any' : undefined}
        />
      )}
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((suggestion) => (
            <option value={suggestion} />
          ))}
        </datalist>
      )}
      {helpElement}
    </div>
  );
}

type SelectOption = readonly [value: string, label: string];
/** As an object, labels are keyed by value. */
type SelectOptions = Record<string, string> | SelectOption[];

/** Options whose labels are their values. */
export const toSelectOptions = (values: readonly string[]): SelectOption[] =>
  values.map((value) => [value, value]);

export function SelectField<Value extends string>(
  props: FieldProps<Value> & { options: SelectOptions },
): JSX.Element {
  const { labelElement, helpElement, controlProps, handleChange } = useField(props);
  const options = Array.isArray(props.options) ? props.options : Object.entries(props.options);
  return (
    <div class="field">
      {labelElement}
      <select
        {...controlProps}
        value={props.value}
        onChange={(event) => handleChange(event.currentTarget.value as Value)}
      >
        {options.map(([value, label]) => (
          <option value={value}>{label}</option>
        ))}
      </select>
      {helpElement}
    </div>
  );
}

export function CheckboxField(props: FieldProps<boolean>): JSX.Element {
  const { labelElement, helpElement, controlProps, handleChange } = useField(props);
  return (
    <div class="check">
      <input
        {...controlProps}
        type="checkbox"
        checked={props.value}
        onChange={(event) => handleChange(event.currentTarget.checked)}
      />
      {labelElement}
      {helpElement}
    </div>
  );
}

export const SearchField = ({ label, value, onChange }: FieldProps<string>): JSX.Element => (
  <div class="search">
    <Search />
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      // It filters on input, so Enter must not submit an enclosing form.
      onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  </div>
);
