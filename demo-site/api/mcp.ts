import {
  createMcpHandler,
  localhostAllowedOrigins,
  McpServer,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Catalog } from '../store/catalog.ts';
import { ProductName } from './input.ts';

const CHECK_STOCK_TOOL = {
  title: 'Check stock',
  description: 'Whether a product is in stock or sold out, and how many are left available.',
  inputSchema: z.object({ product: ProductName }),
  annotations: { readOnlyHint: true },
};

const toToolResult = (structuredContent: Record<string, unknown>) => ({
  structuredContent,
  content: [{ type: 'text' as const, text: JSON.stringify(structuredContent) }],
});

function createWarehouseServer(catalog: Catalog) {
  const server = new McpServer({ name: 'warehouse', version: '1.0.0' });
  server.registerTool('check_stock', CHECK_STOCK_TOOL, ({ product }) => {
    const { name, stock } = catalog.getProduct(product);
    return toToolResult({ product: name, in_stock: stock > 0, available: stock });
  });
  // The seed does not import this tool, so that the owner can try the import in the console.
  server.registerTool(
    'running_low',
    {
      title: 'Running low',
      description: 'The products of which fewer than five are left.',
      annotations: { readOnlyHint: true },
    },
    () =>
      toToolResult({ products: catalog.products.filter(({ stock }) => stock < 5).map(({ name }) => name) }),
  );
  return server;
}

/** The warehouse's MCP endpoint. It accepts only requests whose Origin header, if any, is localhost. */
export function createWarehouseHandler(catalog: Catalog): (request: Request) => Response | Promise<Response> {
  const handler = createMcpHandler(() => createWarehouseServer(catalog));
  return (request: Request) =>
    originValidationResponse(request, localhostAllowedOrigins()) ?? handler.fetch(request);
}
