import type { Connection, ConnectionInput } from '../../../protocol/admin/connections.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import type { Draft } from '../../catalog/draft.ts';
import type { Transaction } from '../../platform/database/store.ts';
import { generateId } from '../../platform/digest.ts';
import { createFieldError } from '../../platform/errors.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { AUTHORIZATION, getConnectionSecretName } from './credentials.ts';
import type { Tokens } from './tokens/token-source.ts';
import { applyIssuedTokens, EMPTY_TOKEN_STATE } from './tokens/token-state.ts';
import { toTokenColumns } from './tokens/token-store.ts';

/** Splits `input` into the record that the admin API returns and the secret that is sealed. */
function splitConnectionInput(input: ConnectionInput): [Omit<Connection, 'origins'>, secret: string] {
  const { type } = input;
  switch (type) {
    case 'bearer':
      return [{ type, ...AUTHORIZATION }, input.token.replace(/^Bearer +/i, '')];
    case 'basic':
      if (!input.username && !input.password)
        throw createFieldError('username', 'Give a user name, a password or both');
      return [{ type, ...AUTHORIZATION }, `${input.username}:${input.password}`];
    case 'header':
      return [{ type, in: 'header', field: input.name }, input.value];
    case 'apiKey':
      return [{ type, in: input.in, field: input.name }, input.key];
    case 'headers':
      return [
        { type, in: 'header', field: Object.keys(input.headers).join(', ') },
        JSON.stringify(input.headers),
      ];
    case 'oauth2': {
      const { tokenUrl, clientId, audience } = input;
      // The URL is displayed, like the one in the model's settings.
      if (findCredentials('settings', { model: { url: tokenUrl } }).length)
        throw createFieldError('tokenUrl', 'Must not hold a credential');
      const scopes = [input.scopes ?? []].flat().flatMap((text) => text.split(' ').filter(Boolean));
      const client = { tokenUrl, clientId, scopes, ...(audience && { audience }) };
      return [{ type, ...AUTHORIZATION, ...client, grantId: generateId() }, input.clientSecret];
    }
  }
}

function putWithSecret(
  draft: Draft,
  vault: Vault,
  name: string,
  connection: Connection,
  secret: string,
): void {
  draft.put('connections', name, connection);
  draft.put('secrets', getConnectionSecretName(name), vault.seal(getConnectionSecretName(name), secret));
}

/** Stores the connection and seals its secret. Without `input.origins`, an existing connection keeps its origins. */
export function saveConnection(draft: Draft, vault: Vault, name: string, input: ConnectionInput): void {
  const [record, secret] = splitConnectionInput(input);
  const { origins = [], isProvisional } = draft.current.connections.get(name) ?? {};
  const binding = input.origins?.length
    ? { origins: [...new Set(input.origins)] }
    : { origins, ...(isProvisional && { isProvisional }) };
  putWithSecret(draft, vault, name, { ...record, ...binding }, secret);
}

/** What an interactive authorization produced. */
export interface AuthorizedGrant {
  name: string;
  connection: Omit<Connection, 'in' | 'field' | 'grantId'>;
  /** Opaque: it is sealed in the catalog, and passed to the type's `TokenSource`. */
  secret: string;
  tokens: Tokens;
}

/** Creates or replaces a connection together with its first tokens. `tx` is the transaction that commits `draft`. */
export async function saveGrant(
  draft: Draft,
  tx: Transaction,
  vault: Vault,
  { name, connection, secret, tokens }: AuthorizedGrant,
): Promise<void> {
  const grantId = generateId();
  putWithSecret(draft, vault, name, { ...connection, ...AUTHORIZATION, grantId }, secret);
  const state = applyIssuedTokens(EMPTY_TOKEN_STATE, tokens, Date.now());
  await tx.db
    .insertInto('connection_tokens')
    .values({ connection: name, ...toTokenColumns(vault, grantId, { state, lease: null }) })
    .execute();
}
