// The form values of a connection's type and secret, and their conversion to and from the admin API.
import type { ConnectionInput, ConnectionView } from '../../../protocol/admin/connections.ts';
import { createFieldError } from '../../api/errors.ts';

export const CONNECTION_TYPE_LABELS: Record<ConnectionInput['type'], string> = {
  bearer: 'Bearer token',
  apiKey: 'API key',
  header: 'Custom header',
  headers: 'Several headers',
  basic: 'User name and password',
  oauth2: 'OAuth client credentials',
};

/** False for a grant, which only Connect creates and replaces. */
export const isEditableType = (type: string): type is ConnectionInput['type'] =>
  type in CONNECTION_TYPE_LABELS;

export const EMPTY_HEADER_ROW = { name: '', value: '' };

export const EMPTY_SECRET = {
  type: 'bearer' as ConnectionInput['type'],
  in: 'header' as 'header' | 'query',
  name: '',
  token: '',
  key: '',
  value: '',
  username: '',
  password: '',
  headerRows: [EMPTY_HEADER_ROW, EMPTY_HEADER_ROW],
  tokenUrl: '',
  clientId: '',
  clientSecret: '',
  scopes: '',
  audience: '',
};
export type SecretValues = typeof EMPTY_SECRET;

/** The values that replace `connection`: everything but its secrets. */
export function toReplacementValues({ type, field, ...connection }: ConnectionView): SecretValues {
  const { tokenUrl = '', clientId = '', scopes = [], audience = '' } = connection;
  return {
    ...EMPTY_SECRET,
    ...(isEditableType(type) && { type }),
    ...((type === 'apiKey' || type === 'header') && { in: connection.in, name: field }),
    ...(type === 'headers' && { headerRows: field.split(', ').map((name) => ({ name, value: '' })) }),
    tokenUrl,
    clientId,
    scopes: scopes.join(' '),
    audience,
  };
}

function toHeaders(rows: SecretValues['headerRows']): Record<string, string> {
  const entries = rows
    .filter(({ name, value }) => name || value)
    .map(({ name, value }) => [name.trim(), value] as const);
  const headers = Object.fromEntries(entries);
  if (Object.keys(headers).length < entries.length)
    throw createFieldError('headers', 'Must name each header once');
  return headers;
}

/** Keeps only the fields that belong to `values.type`. */
export function toConnectionInput(values: SecretValues): ConnectionInput {
  const { type, name, tokenUrl, clientId, clientSecret, scopes, audience } = values;
  switch (type) {
    case 'bearer':
      return { type, token: values.token };
    case 'apiKey':
      return { type, in: values.in, name, key: values.key };
    case 'header':
      return { type, name, value: values.value };
    case 'headers':
      return { type, headers: toHeaders(values.headerRows) };
    case 'basic':
      return { type, username: values.username, password: values.password };
    case 'oauth2':
      return { type, tokenUrl, clientId, clientSecret, scopes, audience };
  }
}
