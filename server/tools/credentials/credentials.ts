import type { Connection } from '../../../protocol/admin/connections.ts';
import {
  findSecretCookies,
  hasPlaceholder,
  listOpaqueWords,
} from '../../../tool-runtime/credentials/detect.ts';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Vault } from '../../platform/secrets/vault.ts';

/** One header or query pair. */
export interface CredentialField extends Pick<Connection, 'in' | 'field'> {
  value: string;
}

export interface Credential {
  fields: CredentialField[];
  /** The substrings and encodings of the values to mask, in case an API echoes them. */
  secrets: string[];
}

/** The result is the secret's AES-GCM associated data, so its format can't change. */
export const getConnectionSecretName = (connectionName: string): string => `connections/${connectionName}`;

export const AUTHORIZATION = { in: 'header', field: 'Authorization' } as const;

export const createBearerCredential = (token: string): Credential => ({
  fields: [{ ...AUTHORIZATION, value: `Bearer ${token}` }],
  secrets: [token],
});

function createBasicCredential(usernameAndPassword: string): Credential {
  const encoded = Buffer.from(usernameAndPassword).toString('base64');
  const username = usernameAndPassword.slice(0, usernameAndPassword.indexOf(':'));
  const password = usernameAndPassword.slice(username.length + 1);
  // Many APIs take their key as the user name, with an empty or placeholder password.
  const isUsernameSecret = password.length < 4 || /^[^@\s]{20,}$/.test(username);
  return {
    fields: [{ ...AUTHORIZATION, value: `Basic ${encoded}` }],
    secrets: [encoded, usernameAndPassword, password, ...(isUsernameSecret ? [username] : [])],
  };
}

function listSecretParts(secret: string, location: string): string[] {
  // In "Token abc" or "session=abc", the key is only a substring.
  const parts = secret.split(/[\s=;,"]+/).filter((part) => part.length >= 8);
  // An API may encode the whole request URL again, for example as a Base64 page cursor.
  const encodedForms = location === 'query' ? [encodeURIComponent(secret)] : [];
  return [secret, ...parts, ...encodedForms];
}

/** Lists the strings to mask in replies and traces for the inline credentials of `record`. */
export function listInlineSecrets(collection: 'tools' | 'mcpServers', record: object): string[] {
  return findCredentials(collection, record).flatMap(({ in: location, name, value, decodedValue }) => {
    if (/^cookie$/i.test(name)) return findSecretCookies(value).map(([, cookieValue]) => cookieValue);
    const [, basicToken] = /^Basic +(\S+)$/i.exec(value) ?? [];
    if (basicToken)
      return [basicToken, ...createBasicCredential(Buffer.from(basicToken, 'base64').toString()).secrets];
    // The words of a longer text, such as a query that contains a key, also occur in ordinary replies.
    if (location === 'body' || hasPlaceholder(value)) return [decodedValue, ...listOpaqueWords(decodedValue)];
    return [value, ...listSecretParts(decodedValue.replace(/^Bearer +/i, ''), location)];
  });
}

export function unsealConnectionSecret(vault: Vault, { secrets }: Snapshot, name: string): string {
  return vault.unseal(getConnectionSecretName(name), secrets.get(getConnectionSecretName(name)) ?? '');
}

/** The credential of a connection that sends its decrypted `secret` itself, and not an access token. */
export function createStaticCredential(
  { type, in: location, field }: Connection,
  secret: string,
): Credential {
  if (type === 'bearer') return createBearerCredential(secret);
  if (type === 'basic') return createBasicCredential(secret);
  const values = type === 'headers' ? (JSON.parse(secret) as Record<string, string>) : { [field]: secret };
  return {
    fields: Object.entries(values).map(([name, value]) => ({ in: location, field: name, value })),
    secrets: Object.values(values).flatMap((value) => listSecretParts(value, location)),
  };
}
