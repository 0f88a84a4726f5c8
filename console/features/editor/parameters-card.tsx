import type { JSX } from 'preact';
import { Parameter } from '../../../protocol/tools/http.ts';
import type { Draft } from '../../forms/draft.ts';
import { CheckboxField, SelectField, TextField, toSelectOptions } from '../../forms/fields.tsx';
import { JsonField } from '../../forms/json-field.tsx';
import { validateObject } from '../../forms/json-text.ts';
import { RowListField } from '../../forms/row-list-field.tsx';
import { Button } from '../../ui/button.tsx';
import { formatList } from '../../ui/format.ts';
import { formatJson } from '../../ui/json.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { getDraftSchema, listUnusedDraftParameters } from './draft-schema.ts';
import { EMPTY_PARAMETER, listMissingParameters, type ToolFormValues } from './form-values.ts';

const TYPE_OPTIONS = toSelectOptions(Parameter.shape.type.unwrap().options);

export function ParametersCard({
  draft: { values, bindField, setValues },
}: {
  draft: Draft<ToolFormValues>;
}): JSX.Element {
  const missingParameters = listMissingParameters(values);
  const unusedNames = listUnusedDraftParameters(values);
  const convertToSchema = () =>
    setValues({ inputSchema: formatJson(getDraftSchema(values)), parameters: [] });
  return (
    <Card
      title="Parameters"
      description="What the model fills in."
      actions={
        !values.inputSchema && (
          <Button variant="quiet" onClick={convertToSchema}>
            Edit as JSON Schema
          </Button>
        )
      }
    >
      {values.inputSchema ? (
        <JsonField
          label="JSON Schema"
          hint="Empty it to go back to a list of parameters."
          validate={validateObject}
          {...bindField('inputSchema')}
        />
      ) : (
        <RowListField
          legend="Parameters"
          hideLegend
          noun="parameter"
          emptyRow={EMPTY_PARAMETER}
          {...bindField('parameters')}
        >
          {(bindCell) => (
            <>
              <TextField isCode required {...bindCell('name', 'Name')} />
              <SelectField options={TYPE_OPTIONS} {...bindCell('type', 'Type')} />
              <TextField {...bindCell('description', 'Description')} />
              <TextField {...bindCell('choices', 'Choices')} placeholder="Choices: a, b" />
              <CheckboxField {...bindCell('required', 'Required')} label="Required" hideLabel={false} />
            </>
          )}
        </RowListField>
      )}
      {missingParameters.length > 0 && (
        <Notice
          actions={
            <Button onClick={() => setValues({ parameters: [...values.parameters, ...missingParameters] })}>
              Declare {missingParameters.length > 1 ? 'them' : 'it'}
            </Button>
          }
        >
          The request uses {formatList(missingParameters.map(({ name }) => name))}, which no parameter
          declares.
        </Notice>
      )}
      {unusedNames.length > 0 && (
        <Notice tone="warning">
          The request never sends {formatList(unusedNames)}, so the tool can’t be saved. Write{' '}
          <code>{`{{${unusedNames[0]}}}`}</code> in the body, the query or a header, or remove the parameter.
        </Notice>
      )}
    </Card>
  );
}
