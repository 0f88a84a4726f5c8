import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Call } from '../../conversations/calls/call.ts';
import {
  assertResultReadable,
  getReadBytes,
  loadStoredResult,
} from '../../conversations/results/stored-results.ts';
import type { McpCaller } from '../../conversations/visitors/mcp-callers.ts';
import type { Store } from '../../platform/database/store.ts';
import { parseInput } from '../../platform/errors.ts';
import { BYTES_PER_POINT, type Pacer } from '../../platform/limits/pacer.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { readStoredResult, ResultSelection } from '../../tools/results/read-stored-result.ts';
import { toCallToolResult } from './results.ts';

export interface ResultReadDependencies {
  store: Store;
  catalog: Catalog;
  toolResolver: ToolResolver;
  pacer: Pacer;
}

/** Returns the part of the result of `call` that `args` select, or undefined if they select none or it has no result. */
export async function readSelectedResult(
  { store, catalog, toolResolver, pacer }: ResultReadDependencies,
  { caller, requester }: { caller: McpCaller; requester: Requester },
  call: Call,
  args: unknown,
): Promise<CallToolResult | undefined> {
  const selection = parseInput(ResultSelection, args);
  if (!call.result || !(selection.path || selection.offset || selection.fields?.length)) return undefined;
  const snapshot = catalog.current;
  const visitor = { claims: caller.identity.claims, context: {} };
  assertResultReadable(toolResolver, snapshot, { page: undefined, visitor }, call);
  const result = await loadStoredResult(store.db, snapshot, call);
  await pacer.acquire(requester, getReadBytes(result) / BYTES_PER_POINT);
  return {
    ...toCallToolResult(call),
    content: [{ type: 'text', text: readStoredResult(result, selection) }],
  };
}
