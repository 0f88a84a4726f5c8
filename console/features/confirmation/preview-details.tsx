import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { ArgumentGrid } from '../../forms/argument-fields.tsx';
import { createUntypedInput, listArgumentInputs, type ArgumentInput } from '../../forms/arguments.ts';
import { bindProperty, type FieldBinding } from '../../forms/draft.ts';
import { CheckboxField, TextField } from '../../forms/fields.tsx';
import { splitLines } from '../../ui/format.ts';
import { getToolSchema } from '../tools/tool-schema.ts';
import { setPreviewArgument, type PreviewArgument, type PreviewValues } from './preview-values.ts';

function PreviewArgumentFields({
  name: path,
  value: args,
  onChange,
  readInputs,
  callNames,
}: FieldBinding<PreviewArgument[]> & { readInputs: ArgumentInput[]; callNames: string[] }): JSX.Element {
  // A stored argument that the read tool no longer has stays visible, so that it can be cleared.
  const undeclaredInputs = args
    .filter(({ name }) => !readInputs.some((input) => input.name === name))
    .map(({ name }) => createUntypedInput(name));
  return (
    <ArgumentGrid inputs={[...undeclaredInputs, ...readInputs]}>
      {(input, label) => (
        <TextField
          label={label}
          name={`${path}.${input.name}`}
          isCode
          hint={undeclaredInputs.some(({ name }) => name === input.name) && 'Not in the read tool’s schema.'}
          suggestions={callNames.map((name) => `{{${name}}}`)}
          value={args.find(({ name }) => name === input.name)?.text ?? ''}
          onChange={(text) => onChange(setPreviewArgument(args, input, text))}
        />
      )}
    </ArgumentGrid>
  );
}

function PreviewPathFields({
  mappedPaths,
  ...binding
}: FieldBinding<string> & { mappedPaths: string[] }): JSX.Element {
  const paths = splitLines(binding.value);
  const setSelected = (path: string, isSelected: boolean) =>
    binding.onChange((isSelected ? [...paths, path] : paths.filter((other) => other !== path)).join('\n'));
  return (
    <>
      <TextField
        label="Fields to show"
        hint="Paths in the read tool’s result, one a line, such as customer.name. Left empty, the fields that identify the record are shown."
        rows={2}
        isCode
        {...binding}
      />
      {mappedPaths.length > 0 && (
        <div class="path-choices" role="group" aria-label="Fields of the read tool’s output mapping">
          {mappedPaths.map((path) => (
            <CheckboxField
              label={path}
              value={paths.includes(path)}
              onChange={(isSelected) => setSelected(path, isSelected)}
            />
          ))}
        </div>
      )}
    </>
  );
}

interface PreviewDetailsProps extends FieldBinding<PreviewValues> {
  /** Undefined if it does not exist. */
  readTool?: ToolView;
  /** The names of the arguments of the previewed call. */
  callNames: string[];
}

/** The arguments of a preview's read, and the fields of its result to show. */
export function PreviewDetails({ readTool, callNames, ...binding }: PreviewDetailsProps): JSX.Element {
  const readInputs = readTool ? listArgumentInputs(getToolSchema(readTool)) : [];
  return (
    <>
      {readInputs.length > 0 && (
        <small>Give each of its arguments a fixed value, or {'{{name}}'} for an argument of this call.</small>
      )}
      <PreviewArgumentFields
        readInputs={readInputs}
        callNames={callNames}
        {...bindProperty(binding, 'args')}
      />
      <PreviewPathFields
        mappedPaths={readTool && readTool.kind !== 'ability' ? readTool.output : []}
        {...bindProperty(binding, 'fields')}
      />
    </>
  );
}
