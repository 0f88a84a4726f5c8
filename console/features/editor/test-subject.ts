import type { ToolView } from '../../../protocol/admin/tools.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import { McpTool } from '../../../protocol/tools/mcp.ts';
import { getDefaultRunsOn, type RunsOn } from '../../../protocol/tools/remote.ts';
import { isSafeMethod } from '../../../tool-runtime/http/status.ts';
import { isClaimPlaceholder, USER_ID_PLACEHOLDER } from '../../../tool-runtime/http/template/placeholders.ts';
import {
  listAllUserPlaceholders,
  toClaimName,
} from '../../../tool-runtime/http/template/user-placeholders.ts';
import { toDefinition, toUnvalidatedRequest, type ToolFormValues } from './form-values.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';

/** What a test needs to know about the tool, including its unsaved edits. */
interface TestSubject {
  /** Whether the test needs a confirmation. */
  mayWrite: boolean;
  /** Describes the request in that confirmation. */
  target: string;
  runsOn: RunsOn | null;
  forwardToken: boolean;
  usesUserId: boolean;
  /** The NAME of each `{{user.claims.NAME}}` in the request. */
  claimNames: string[];
}

function describeUserValues(
  request: HttpTool['request'] | undefined,
  tool: ToolView | undefined,
): Pick<TestSubject, 'usesUserId' | 'claimNames'> {
  const placeholders = listAllUserPlaceholders(request, tool?.inherited ?? {});
  return {
    usesUserId: placeholders.includes(USER_ID_PLACEHOLDER),
    claimNames: placeholders.filter(isClaimPlaceholder).map(toClaimName),
  };
}

export function getTestSubject(values: ToolFormValues, tool?: ToolView): TestSubject {
  const hasWritePermission = getSideEffect(values.permission || 'write') !== 'read';
  if (tool?.kind === 'mcp') {
    return {
      mayWrite: hasWritePermission,
      target: `${tool.remoteName} on ${tool.url}`,
      runsOn: tool.runsOn,
      forwardToken: tool.forwardToken,
      ...describeUserValues(undefined, tool),
    };
  }
  const request = toUnvalidatedRequest(values);
  const { method, url } = request;
  return {
    mayWrite: hasWritePermission || !isSafeMethod(method),
    target: `${method} ${url}`,
    runsOn: values.runsOn || getDefaultRunsOn(url),
    forwardToken: values.forwardToken,
    ...describeUserValues(request, tool),
  };
}

export function buildTestDefinition(values: ToolFormValues, tool?: ToolView): JsonObject {
  const definition = toDefinition(values, tool);
  if (tool?.kind !== 'mcp')
    return { kind: 'http', ...definition, description: values.description || 'Not described yet.' };
  const { output, errorOutput, timeoutMs } = definition;
  return { ...McpTool.strip().parse(tool), output, errorOutput, timeoutMs };
}
