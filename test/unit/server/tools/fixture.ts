import { Tool } from '../../../../protocol/tools/tool.ts';
import type { Page, PageAbility } from '../../../../protocol/wire/commands.ts';
import { copySnapshot, type Snapshot } from '../../../../server/catalog/snapshot.ts';
import type { ChannelFactory } from '../../../../server/tools/executors/channels.ts';
import { createHttpExecutor } from '../../../../server/tools/executors/http.ts';
import { createMcpExecutor } from '../../../../server/tools/executors/mcp.ts';
import { createToolResolver, type ToolResolver } from '../../../../server/tools/resolver.ts';
import { createToolSearch, type ToolSearch } from '../../../../server/tools/search/tool-search.ts';
import { createBuiltInToolSource } from '../../../../server/tools/sources/built-in-source.ts';
import { createCatalogToolSource } from '../../../../server/tools/sources/catalog-source.ts';
import { pageToolSource } from '../../../../server/tools/sources/page-source.ts';

export const GUEST = { claims: null, context: {} };

/** The real sources, wired as in the server. There are no channels, so no call can be executed. */
export function createToolServices(): { toolResolver: ToolResolver; search: ToolSearch } {
  const channels = {} as ChannelFactory;
  const catalog = createCatalogToolSource({
    http: createHttpExecutor(channels),
    mcp: createMcpExecutor(channels, new AbortController().signal),
  });
  const search = createToolSearch(catalog);
  const builtIn = createBuiltInToolSource({ search });
  return { toolResolver: createToolResolver({ catalog, page: pageToolSource, builtIn }), search };
}

export function createHttpRecord(overrides: object = {}): Tool {
  return Tool.parse({
    kind: 'http',
    description: 'A tool.',
    request: { method: 'GET', url: '/x' },
    ...overrides,
  });
}

export function createSnapshot(tools: Record<string, Tool> = {}): Snapshot {
  return { ...copySnapshot(), tools: new Map(Object.entries(tools)) };
}

export function createPage(...abilities: (Partial<PageAbility> & { name: string })[]): Page {
  return {
    url: 'https://shop.example/',
    abilities: abilities.map((ability) => ({ description: 'An ability.', ...ability })),
  } as Page;
}
