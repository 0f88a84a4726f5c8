import type { JSX } from 'preact';
import type { ConnectionView } from '../../../protocol/admin/connections.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import { CheckboxField, SelectField, toSelectOptions } from '../../forms/fields.tsx';
import { useFullList, type Resource } from '../../state/resource.ts';
import type { RouteValues } from './route-values.ts';

export const useConnections = (): Resource<List<ConnectionView>> =>
  useFullList('/connections', ['catalog', 'connections']);

export function ConnectionField(fieldProps: {
  label: string;
  name: string;
  hint?: string;
  value: string;
  onChange(name: string): void;
}): JSX.Element {
  const connections = useConnections().data.value?.items ?? [];
  // Only its own MCP server can use a grant from Connect.
  const existingNames = connections.flatMap(({ name, type }) => (type === 'mcpOAuth' ? [] : name));
  const names = [...new Set([...existingNames, fieldProps.value])].filter(Boolean);
  return <SelectField options={[['', 'None'], ...toSelectOptions(names)]} {...fieldProps} />;
}

export function RouteFields({
  values,
  onChange,
}: {
  values: RouteValues;
  onChange(patch: Partial<RouteValues>): void;
}): JSX.Element {
  const bindField = <Name extends keyof RouteValues>(name: Name) => ({
    name,
    value: values[name],
    onChange: (fieldValue: RouteValues[Name]) => onChange({ [name]: fieldValue }),
  });
  return (
    <>
      <div class="columns">
        <SelectField
          label="Sent by"
          hint="A path goes from the browser, with the visitor’s cookies."
          options={{ '': 'Decided by the URL', browser: 'The visitor’s browser', server: 'The server' }}
          {...bindField('runsOn')}
        />
        <ConnectionField
          label="Connection"
          hint="A stored credential. Only the server can send one."
          {...bindField('connection')}
        />
      </div>
      <CheckboxField label="Send the visitor’s own token" {...bindField('forwardToken')} />
    </>
  );
}
