import type { ComponentProps, JSX } from 'preact';
import { TextField } from './fields.tsx';
import { parseJsonText, type JsonTextError, type JsonValidator } from './json-text.ts';

function ErrorExcerpt({ text, error: { start, end } }: { text: string; error: JsonTextError }): JSX.Element {
  const textBefore = text.slice(0, start).split('\n').at(-1)!;
  const [textAfter = ''] = text.slice(start).split('\n');
  return (
    <code class="error-excerpt" aria-hidden="true">
      {textBefore.trimStart().slice(-40)}
      <mark>{textAfter.slice(0, Math.min(end - start, 80)) || ' '}</mark>
      {textAfter.slice(end - start, end - start + 40)}
    </code>
  );
}

/** A text area that validates its JSON on each input, and highlights the first error. */
export function JsonField({
  validate,
  ...fieldProps
}: ComponentProps<typeof TextField> & { validate?: JsonValidator }): JSX.Element {
  const { error } = parseJsonText(fieldProps.value, validate);
  return (
    <div class="field">
      <TextField rows={4} isCode {...fieldProps} error={error?.message} />
      {error && <ErrorExcerpt text={fieldProps.value} error={error} />}
    </div>
  );
}
