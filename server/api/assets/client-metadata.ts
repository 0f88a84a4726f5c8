import { Hono } from 'hono';
import {
  buildClientMetadata,
  CLIENT_METADATA_PATH,
  getClientMetadataUrl,
} from '../../features/mcp-oauth/client-metadata.ts';

/** Serves the client ID metadata document, which an MCP server's OAuth provider fetches in place of a registration. */
export function createClientMetadataRouter({ publicUrl }: { publicUrl: string }): Hono {
  const router = new Hono();
  const clientId = getClientMetadataUrl(publicUrl);
  if (clientId)
    router.get(CLIENT_METADATA_PATH, (context) =>
      context.json({
        client_id: clientId,
        ...buildClientMetadata(publicUrl),
        token_endpoint_auth_method: 'none',
      }),
    );
  return router;
}
