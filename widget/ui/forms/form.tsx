import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { Field } from './field.tsx';

export { default as css } from './form.css?inline';

interface FormProps {
  schema: JsonObject;
  initialArgs: JsonObject;
  label: string;
  /** Focuses the first invalid field on mount, or else the first field. */
  autoFocus?: boolean;
  onChange?(args: JsonObject): void;
  onSubmit(args: JsonObject): void;
  /** The buttons. */
  children: ComponentChildren;
}

/** The JSON round trip drops the properties of blank fields, whose value is undefined. */
const toArgs = (value: unknown): JsonObject => toObject(JSON.parse(JSON.stringify(value)));

/** A form for any JSON Schema. It uses the browser's constraint validation; the server validates in full. */
export function Form({
  schema,
  initialArgs,
  label,
  autoFocus,
  onChange,
  onSubmit,
  children,
}: FormProps): JSX.Element {
  const formRef = useRef<HTMLFormElement>(null);
  const [value, setValue] = useState<unknown>(initialArgs);

  useLayoutEffect(() => {
    if (!autoFocus) return;
    const findElement = (selector: string) => formRef.current!.querySelector<HTMLElement>(selector);
    const target =
      findElement(':invalid:not(fieldset)') ??
      findElement('input,select,textarea') ??
      findElement('.primary');
    target?.focus();
  }, []);

  return (
    <form
      ref={formRef}
      class="form"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(toArgs(value));
      }}
    >
      <Field
        rootSchema={schema}
        schema={{ type: 'object', ...schema }}
        label=""
        required
        value={value}
        onChange={(changedValue) => {
          setValue(changedValue);
          onChange?.(toArgs(changedValue));
        }}
      />
      {children}
    </form>
  );
}
