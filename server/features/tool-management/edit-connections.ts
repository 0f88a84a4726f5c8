import { CONNECTION_NAME, ConnectionInput } from '../../../protocol/admin/connections.ts';
import type { Draft } from '../../catalog/draft.ts';
import { expectCombinedVersion } from '../../catalog/record-versions.ts';
import { createConflictError, createFieldError } from '../../platform/errors.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { isGrantConnection } from '../../tools/credentials/binding.ts';
import { getConnectionSecretName } from '../../tools/credentials/credentials.ts';
import { saveConnection } from '../../tools/credentials/save-connection.ts';
import { getConnectionView, getVersionedConnection } from './connection-view.ts';

const MAX_LISTED_DEPENDENTS = 5;

/** Creates or replaces the connection `name` in `draft`, after checking `input.version`. */
export function putConnection(draft: Draft, vault: Vault, name: string, input: ConnectionInput): void {
  if (!CONNECTION_NAME.test(name))
    throw createFieldError('name', 'A connection’s name has up to 64 letters, digits, _ and -');
  if (isGrantConnection(draft.current, name))
    throw createConflictError(
      `"${name}" was created by Connect. Reconnect or disconnect it on its MCP server’s page.`,
    );
  if (input.version && draft.current.connections.has(name))
    expectCombinedVersion(draft.current, getVersionedConnection(name), input.version);
  else draft.expectVersion('connections', name, input.version);
  saveConnection(draft, vault, name, input);
}

/** Removes the connection `name` and its secret. Throws a 409 `ApiError` if a tool or an MCP server uses it. */
export function removeConnection(draft: Draft, name: string): void {
  const dependents = Object.values(getConnectionView(draft.current, name).usedBy).flat();
  if (dependents.length) {
    const unlistedCount = dependents.length - MAX_LISTED_DEPENDENTS;
    const remainder = unlistedCount > 0 ? ` and ${unlistedCount} more` : '';
    throw createConflictError(
      `"${name}" is used by ${dependents.slice(0, MAX_LISTED_DEPENDENTS).join(', ')}${remainder}. Change or delete those first.`,
    );
  }
  draft.remove('connections', name);
  draft.remove('secrets', getConnectionSecretName(name));
}
