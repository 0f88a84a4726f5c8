import { findMcpIssuer } from '../../../protocol/admin/settings.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { getMcpResourceUrl } from '../../conversations/visitors/identity.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { isServedByMcp } from '../../tools/resolved-tool.ts';
import { listGrantingScopes } from './scopes.ts';

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

export interface MetadataDependencies {
  catalog: Catalog;
  toolResolver: ToolResolver;
  publicUrl: string;
}

/** The `WWW-Authenticate` header of RFC 6750. No value of `parameters` may contain a quote or a backslash. */
export function formatChallenge(publicUrl: string, parameters: { error?: string; scope?: string }): string {
  const entries = Object.entries({ ...parameters, resource_metadata: `${publicUrl}${METADATA_PATH}/mcp` });
  return `Bearer ${entries.map(([name, value]) => `${name}="${value}"`).join(', ')}`;
}

/** The protected resource metadata of RFC 9728: where clients get a token, and which scopes to request. */
export function buildResourceMetadata({
  catalog,
  toolResolver,
  publicUrl,
}: MetadataDependencies): JsonObject {
  const { settings } = catalog.current;
  const issuer = findMcpIssuer(settings);
  const tools = toolResolver
    .listRemoteTools(catalog.current)
    .filter((tool) => tool.enabled && isServedByMcp(tool));
  const scopes = [...new Set(tools.flatMap(({ rule }) => listGrantingScopes(rule)))].sort();
  return {
    resource: getMcpResourceUrl(publicUrl),
    resource_name: settings.assistant.name || undefined,
    authorization_servers: issuer ? [issuer] : undefined,
    bearer_methods_supported: ['header'],
    scopes_supported: scopes.length ? scopes : undefined,
  };
}
