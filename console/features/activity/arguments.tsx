import type { JSX } from 'preact';
import type { CallWithSources } from '../../../protocol/admin/calls.ts';
import { describeCall, type DescribedCall } from '../../../protocol/display/describe-call.ts';
import type { DisplayField } from '../../../protocol/display/display-value.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { isContainer } from '../../ui/json.ts';
import { FieldList } from '../../ui/value-view.tsx';
import { getDisplaySchema } from './argument-labels.ts';
import { BrowserBadge } from './call-sources.tsx';
import { CallRecord } from './record.tsx';
import { mergeBoundArguments } from '../../../protocol/merge-bound-arguments.ts';

/** With more values than this, arguments are shown as JSON text, which takes one element however long it is. */
const MAX_LABELLED_VALUES = 500;

const BROWSER_PART_LABELS: Partial<Record<string, string>> = {
  inputSchema: 'labels',
  args: 'values',
  recordNames: 'names',
};

const countValues = (value: unknown): number =>
  isContainer(value) ? Object.values(value).reduce((sum: number, item) => sum + countValues(item), 1) : 1;

/** `argumentFields` is undefined if the arguments have too many values to label. */
function describeWithinLimit(call: DescribedCall): {
  recordFields: DisplayField[];
  argumentFields?: DisplayField[];
} {
  if (countValues(call.args) <= MAX_LABELLED_VALUES) return describeCall(call);
  // JSON text has no old values beside it, so they stay among the record's fields.
  return { recordFields: describeCall({ args: {}, preview: call.preview }).recordFields };
}

function ArgumentValues({ args, fields }: { args: JsonObject; fields?: DisplayField[] }): JSX.Element {
  if (!fields) return <CodeBlock text={stringifyExact(args)} />;
  if (!fields.length) return <i>None</i>;
  // Focusable, so that the keyboard can scroll it.
  return (
    <div class="argument-values" tabIndex={0}>
      <FieldList fields={fields} />
    </div>
  );
}

/** The record that `call` touches, and its arguments. */
export function CallArguments({ call }: { call: CallWithSources }): JSX.Element {
  const inputSchema = getDisplaySchema(call);
  const { recordFields, argumentFields } = describeWithinLimit({ ...call, inputSchema });
  const browserParts = call.fromBrowser.flatMap((part) => BROWSER_PART_LABELS[part] ?? []);
  return (
    <>
      <CallRecord call={call} fields={recordFields} />
      <section class="inset" aria-label="Arguments">
        <div class="row tight">
          <h3>Arguments</h3>
          {browserParts.length > 0 && Object.keys(call.args).length > 0 && (
            <BrowserBadge part={browserParts.join(' and ')} />
          )}
        </div>
        <ArgumentValues args={mergeBoundArguments(call.args, call.boundArgs)} fields={argumentFields} />
      </section>
      {call.proposedArgs && (
        <section class="inset">
          <h3>Before the visitor edited them</h3>
          <ArgumentValues
            args={call.proposedArgs}
            fields={describeWithinLimit({ args: call.proposedArgs, inputSchema }).argumentFields}
          />
        </section>
      )}
    </>
  );
}
