import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { getDefaultErrorOutput, WHOLE_ERROR_PATH } from '../../../tool-runtime/replies/error-output.ts';
import type { Draft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { splitLines } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import type { ToolFormValues } from './form-values.ts';
import { MappingSuggestion } from './mapping-suggestion.tsx';

type ToolDraft = Draft<ToolFormValues>;

const formatDefaultErrorOutput = (output: string): string =>
  getDefaultErrorOutput(splitLines(output)).join('\n');

/** Sets the output mapping. Until the owner edits the error mapping, it is the default for that output mapping. */
export function setOutput({ values, savedValues, setValues }: ToolDraft, output: string): void {
  const isFirstMapping = !savedValues.output && !values.output.trim() && !values.errorOutput;
  const followsOutput = isFirstMapping || values.errorOutput === formatDefaultErrorOutput(values.output);
  const unmappedErrorOutput = savedValues.output ? values.errorOutput : savedValues.errorOutput;
  const errorOutput = output.trim() ? formatDefaultErrorOutput(output) : unmappedErrorOutput;
  setValues({ output, ...(followsOutput && { errorOutput }) });
}

/** Returns the warning for a draft that removes a saved mapping, or undefined. */
function describeRemovedMapping({ values, savedValues }: ToolDraft): string | undefined {
  if (values.output.trim()) return undefined;
  if (savedValues.output) return 'With no output mapping, the model sees every field of every reply.';
  // A new tool has no name among its saved values, and its default mapping protects nothing yet.
  const isErrorOutputRemoved = savedValues.name && savedValues.errorOutput && !values.errorOutput.trim();
  return isErrorOutputRemoved ? 'With no mapping, the model sees every field of an error.' : undefined;
}

/** Requests a confirmation if saving would expose what the saved mapping hides. Throws on Cancel. */
export async function confirmRemovedMapping(draft: ToolDraft): Promise<void> {
  const warning = describeRemovedMapping(draft);
  if (!warning) return;
  const isConfirmed = await requestConfirmation({
    title: 'Remove the mapping?',
    body: `${warning} Visitors can read what the model sees.`,
    confirmLabel: 'Save anyway',
    isDanger: true,
  });
  if (!isConfirmed) throw new Error('Not saved.');
}

export function MappingFields({
  draft,
  suggestedOutput,
}: {
  draft: ToolDraft;
  suggestedOutput?: string[];
}): JSX.Element {
  const { values, bindField, setValues } = draft;
  const containerRef = useRef<HTMLDivElement>(null);
  const warning = describeRemovedMapping(draft);
  const defaultErrorOutput = formatDefaultErrorOutput(values.output);
  const isDefault = values.errorOutput === defaultErrorOutput;
  const errorSummary = isDefault
    ? 'the usual message fields'
    : values.errorOutput.trim()
      ? 'chosen fields'
      : 'not set';

  function applySuggestion(paths: string[]): void {
    setOutput(draft, paths.join('\n'));
    // The button that had the focus is removed.
    containerRef.current?.querySelector('textarea')?.focus();
  }

  return (
    <div class="stack" ref={containerRef}>
      <TextField
        label="Output mapping"
        hint="The fields that reach the model, one a line, such as items[].name. Left empty, it sees the whole reply."
        rows={2}
        isCode
        {...bindField('output')}
        onChange={(output) => setOutput(draft, output)}
      />
      {suggestedOutput && (
        <MappingSuggestion
          suggestedOutput={suggestedOutput}
          output={splitLines(values.output)}
          onApply={() => applySuggestion(suggestedOutput)}
        />
      )}
      {warning && (
        <Notice tone="warning" role="status">
          {warning}
        </Notice>
      )}
      <details>
        <summary>Errors: {errorSummary}</summary>
        <div class="stack">
          <TextField
            label="Error mapping"
            hint={`The fields of an error that reach the model. ${WHOLE_ERROR_PATH} passes an error that no other path matches, such as plain text. Left empty, the output mapping applies.`}
            rows={2}
            isCode
            {...bindField('errorOutput')}
          />
          {!isDefault && (
            <div class="row">
              <Button onClick={() => setValues({ errorOutput: defaultErrorOutput })}>
                Use the usual message fields
              </Button>
            </div>
          )}
        </div>
      </details>
    </div>
  );
}
