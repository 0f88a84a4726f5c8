import type { JSX } from 'preact';
import type { ArgumentInput } from '../../forms/arguments.ts';
import { SelectField, TextField, toSelectOptions } from '../../forms/fields.tsx';
import { RowListField, type BindCell } from '../../forms/row-list-field.tsx';
import { applySchemaType, findArgument, getExpectedType } from './argument-match.ts';
import { ArgumentNameField } from './argument-name-field.tsx';
import { OPERATOR_LABELS } from './describe-rule.ts';
import {
  getValueType,
  isTextOnly,
  parseMatchValue,
  type AttributeMatch,
  type ValueType,
} from './rule-form.ts';

const SOURCE_LABELS = { claim: 'Claim', context: 'Page context' };

const VALUE_TYPE_LABELS: Record<ValueType, string> = {
  text: 'Text',
  number: 'Number',
  boolean: 'Boolean',
  json: 'JSON',
};

const EXPECTED_VALUES: Record<ValueType, string> = {
  text: 'text',
  number: 'a number',
  boolean: 'true or false',
  json: 'valid JSON',
};

interface ValueCellsProps {
  match: AttributeMatch;
  bindCell: BindCell<AttributeMatch>;
  toolArguments: ArgumentInput[];
}

function ValueCells({ match, bindCell, toolArguments }: ValueCellsProps): JSX.Element {
  const type = getValueType(match);
  const isTypedBySchema = type === getExpectedType(match, toolArguments);
  const isEquality = match.op === 'eq' || match.op === 'ne';
  const choices = (isEquality && findArgument(match, toolArguments)?.choices.map(String)) || [];
  const isInvalid = !!match.value.trim() && parseMatchValue(match) === undefined;
  const error = `Enter ${EXPECTED_VALUES[type]}${isTypedBySchema ? '' : ', or choose Text'}.`;
  const valueProps = { required: true, error: isInvalid ? error : undefined, ...bindCell('value', 'Value') };
  return (
    <>
      {choices.length ? (
        <SelectField options={toSelectOptions([...new Set([...choices, match.value])])} {...valueProps} />
      ) : (
        <TextField isCode hint={match.op === 'in' && 'Separated by commas.'} {...valueProps} />
      )}
      {!isTypedBySchema && (
        <SelectField<ValueType>
          options={VALUE_TYPE_LABELS}
          disabled={isTextOnly(match)}
          {...bindCell('type', 'Type')}
          value={type}
        />
      )}
    </>
  );
}

interface MatchListFieldProps {
  legend: string;
  noun: string;
  name?: string;
  hint?: string;
  emptyRow: AttributeMatch;
  /** Allows comparisons of arguments. It is empty if the tool's schema is unknown. */
  toolArguments?: ArgumentInput[];
  value: AttributeMatch[];
  onChange(matches: AttributeMatch[]): void;
}

/** The comparisons of a rule, one in each row. */
export function MatchListField({ toolArguments, ...listProps }: MatchListFieldProps): JSX.Element {
  const knownArguments = toolArguments ?? [];
  return (
    <RowListField
      {...listProps}
      reviseRow={(match, previous) => applySchemaType(match, previous, knownArguments)}
    >
      {(bindCell, match) => (
        <>
          <SelectField
            options={toolArguments ? { arg: 'Argument', ...SOURCE_LABELS } : SOURCE_LABELS}
            {...bindCell('source', 'Source')}
          />
          <ArgumentNameField
            names={match.source === 'arg' ? knownArguments.map(({ name }) => name) : []}
            {...bindCell('name', 'Name')}
          />
          <SelectField options={OPERATOR_LABELS} {...bindCell('op', 'Operator')} />
          {match.op !== 'exists' && match.op !== 'missing' && (
            <ValueCells match={match} bindCell={bindCell} toolArguments={knownArguments} />
          )}
        </>
      )}
    </RowListField>
  );
}
