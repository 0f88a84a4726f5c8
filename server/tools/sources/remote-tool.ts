// Builds the resolved form of an HTTP or MCP tool's record.
import { isObject } from '../../../protocol/json.ts';
import { DEFAULT_GOVERNANCE } from '../../../protocol/policy.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import { isClaimPlaceholder, USER_ID_PLACEHOLDER } from '../../../tool-runtime/http/template/placeholders.ts';
import {
  listAllUserPlaceholders,
  toClaimName,
} from '../../../tool-runtime/http/template/user-placeholders.ts';
import {
  findUnsentName,
  hasLooseSchema,
  listUnusedParameters,
} from '../../../tool-runtime/http/unused-parameters.ts';
import type { ImportSource } from '../../catalog/import-source.ts';
import { computeDigest } from '../../platform/digest.ts';
import type { Invocation } from '../executors/executor.ts';
import { getExecutor, type InheritingTool, type RemoteExecutors } from '../executors/remote-executor.ts';
import { createOutdatedToolError } from '../executors/remote.ts';
import { createArgumentBinding } from '../inheritance/argument-binding.ts';
import { omitArguments } from '../inheritance/argument-paths.ts';
import { inheritSourceSettings } from '../inheritance/inherit.ts';
import type { ResolvedRemoteTool } from '../tool-source.ts';
import { pickGovernance } from './governance.ts';
import { combineRules } from '../../../protocol/tools/source-settings.ts';

/** A URL template is not a valid URL, so `URL` can't parse it. */
const URL_ORIGIN = /^https?:\/\/[^/?#]+/i;
const URL_PATH = /^(?:https?:\/\/[^/?#]+)?([^?#]*)/i;

/** Overrides the fields whose change must not affect a waiting call. */
const UNFINGERPRINTED_FIELDS = {
  ...pickGovernance(DEFAULT_GOVERNANCE),
  title: '',
  pinned: undefined,
  tags: undefined,
  suggestedOutput: undefined,
  preview: undefined,
  confirm: undefined,
  annotations: undefined,
  removed: undefined,
  wasChanged: undefined,
};

/** Sorts keys, because the editor and a catalog file may write the same request in a different key order. */
function stringifySorted(value: unknown): string {
  return JSON.stringify(value, (_, child: unknown) =>
    isObject(child) ? Object.fromEntries(Object.entries(child).sort(([a], [b]) => (a < b ? -1 : 1))) : child,
  );
}

export function buildRemoteTool(
  executors: RemoteExecutors,
  name: string,
  storedRecord: RemoteTool,
  source: ImportSource | undefined,
): ResolvedRemoteTool {
  const inheritance = source && inheritSourceSettings(storedRecord, source);
  const record: InheritingTool = inheritance?.tool ?? storedRecord;
  const executor = getExecutor(executors, record);
  const { inputSchema: fullSchema, runsOn, maxDurationMs, isIdempotent, target } = executor.describe(record);
  // A save rejects these, but an earlier release may have stored one.
  const unusedParameters = record.kind === 'http' ? listUnusedParameters(record) : [];
  const hiddenArguments = [
    ...(inheritance?.boundArguments ?? []),
    ...unusedParameters.map((name) => ({ name })),
  ];
  const inputSchema = hiddenArguments.length ? omitArguments(fullSchema, hiddenArguments) : fullSchema;
  const binding = inheritance?.reservedNames.length
    ? createArgumentBinding(inheritance, inputSchema)
    : undefined;
  const request = record.kind === 'http' ? record.request : undefined;
  const userPlaceholders = listAllUserPlaceholders(request, record);

  function prepareInvocation<Input extends Invocation>(input: Input): Input & { tool: InheritingTool } {
    // Validation rejects such a tool, but the credential must not depend on every writer of the catalog.
    if (inheritance?.misroutedCredential) throw createOutdatedToolError();
    return { ...input, tool: record, args: binding?.addValues(input.args, input) ?? input.args };
  }

  function getRequestFingerprint(): string {
    const { connection, forwardToken, headers, boundArguments } = record;
    // Waiting calls store this digest, so it must stay the same for a tool that inherits nothing.
    const inheritedParts = headers || boundArguments ? [headers, boundArguments] : [];
    return computeDigest(stringifySorted([target, runsOn, connection, forwardToken, ...inheritedParts]));
  }

  // In V8, a literal that starts with a spread gets its own hidden class, which makes a large list slow to filter.
  return {
    kind: record.kind,
    ...pickGovernance(record),
    rule: combineRules(source?.record.rule, record.rule),
    name,
    title: getToolLabel({ name, title: record.title }),
    description: record.description,
    inputSchema,
    unusedParameters,
    findUnsentName:
      record.kind === 'http' && (unusedParameters.length > 0 || hasLooseSchema(record))
        ? (argumentNames) => findUnsentName(record, argumentNames)
        : undefined,
    binding,
    isPinned: !!record.pinned,
    tags: record.tags ?? [],
    source: record.source ?? undefined,
    method: request?.method,
    path: request && URL_PATH.exec(request.url)?.[1],
    bodyTemplate: request?.body,
    system: record.kind === 'http' ? URL_ORIGIN.exec(record.request.url)?.[0] : record.url,
    preview: record.preview ?? undefined,
    questionTemplate: record.confirm ?? undefined,
    needsUser: record.forwardToken || userPlaceholders.length > 0,
    needsUserId: userPlaceholders.includes(USER_ID_PLACEHOLDER),
    requiredClaims: userPlaceholders.filter(isClaimPlaceholder).map(toClaimName),
    runsOn,
    maxDurationMs,
    isUndoable: false,
    isIdempotent,
    forwardsToken: record.forwardToken,
    executor: {
      execute: async (execution) => executor.execute(prepareInvocation(execution)),
      buildBrowserRequest: (invocation) => executor.buildBrowserRequest(prepareInvocation(invocation)),
    },
    getFingerprint: () => computeDigest(JSON.stringify({ ...record, ...UNFINGERPRINTED_FIELDS })),
    getRequestFingerprint,
  };
}
