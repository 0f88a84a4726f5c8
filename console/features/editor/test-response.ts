import type { CallToolResult } from '@modelcontextprotocol/client';
import { parse as parseTolerantly } from 'jsonc-parser';
import type { TestResult } from '../../../protocol/admin/tool-tests.ts';
import type { CallOutcome } from '../../../protocol/calls.ts';
import { TRUNCATION_NOTICE } from '../../../protocol/result-truncation.ts';
import { isObject } from '../../../protocol/json.ts';
import { previewModelText } from '../../../protocol/results/model-text.ts';
import { readMcpReply, toCallOutcome, type McpReply } from '../../../tool-runtime/mcp/result.ts';
import {
  getReplyState,
  selectJsonContent,
  type OutputMapping,
} from '../../../tool-runtime/replies/content.ts';
import { getGraphQlStatus, isGraphQlTemplate } from '../../../tool-runtime/replies/graphql.ts';
import { readJsonReply } from '../../../tool-runtime/replies/json-reply.ts';
import { listUnmatchedPaths } from '../../../tool-runtime/replies/mapping.ts';
import { hasJsonPrefix, parseJsonOrText } from '../../ui/json.ts';

export interface ParsedTestResponse {
  /** What a mapping applies to: the body, or for MCP the result inside it. */
  value: unknown;
  /** Whether the response reports a failure, to which `errorOutput` applies. */
  isError: boolean;
  /** Returns what the model would get with `mapping`, or undefined if that needs a new request. */
  applyMapping: (mapping: OutputMapping) => string | undefined;
  /** Returns undefined if that needs a new request. */
  listUnmatchedPaths: (output: string[]) => string[] | undefined;
}

function readTracedMcpReply(body: string): McpReply {
  const result = body.startsWith('{') ? parseTolerantly(body) : undefined;
  return isObject(result) ? readMcpReply(result as CallToolResult) : { isError: true, texts: [] };
}

export function parseTestResponse(result: TestResult, isMcp: boolean): ParsedTestResponse {
  const { request, response, state, facts, resultCharacters } = result;
  const rawBody = response?.body ?? '';
  const isTruncated = rawBody.endsWith(TRUNCATION_NOTICE);
  const body = isTruncated ? rawBody.slice(0, -TRUNCATION_NOTICE.length) : rawBody;
  const mcpReply = isMcp ? readTracedMcpReply(body) : undefined;
  const jsonReply = mcpReply ? mcpReply.jsonReply : readJsonReply(body, response?.headers['content-type']);
  const text = jsonReply?.json ?? mcpReply?.texts.join('\n') ?? body;
  const isGraphQl = !!request && isGraphQlTemplate({ ...request, query: {} });
  const isError =
    (mcpReply?.isError ?? (response?.status ?? 0) >= 300) ||
    getGraphQlStatus(jsonReply?.value, isGraphQl) === 'failed';
  const wholeReply = isTruncated || isError || state === 'unknown' ? undefined : jsonReply;

  function mapReply(mapping: OutputMapping): CallOutcome | undefined {
    if (!wholeReply) return undefined;
    if (mcpReply) return toCallOutcome(mcpReply, { ...mapping, readOnly: true });
    const content = selectJsonContent(wholeReply, { ...mapping, isError, isGraphQl });
    return { ...content, state: getReplyState(content, true), facts: { ...facts, ...content.facts } };
  }

  return {
    // A long response needs a mapping most, so the fields of a truncated one are recovered too.
    value: isTruncated && hasJsonPrefix(text) ? parseTolerantly(text) : parseJsonOrText(text),
    isError,
    applyMapping(mapping) {
      const outcome = mapReply(mapping);
      if (outcome?.state !== 'succeeded') return undefined;
      return previewModelText(outcome, isMcp ? 'mcp' : 'http', resultCharacters);
    },
    listUnmatchedPaths: (output) => wholeReply && listUnmatchedPaths(wholeReply.value, output),
  };
}
