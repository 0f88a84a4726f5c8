import type { TestRequest } from '../../../protocol/admin/tool-tests.ts';
import { omitDerivedFields } from '../../../protocol/admin/tools.ts';
import { findMissingClaim } from '../../../protocol/claims.ts';
import { toObject } from '../../../protocol/display/schema.ts';
import { parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import { Tool } from '../../../protocol/tools/tool.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { assertExactNumbers } from '../../tools/save-tool.ts';
import { restoreCredentials } from '../../tools/credentials/restore-credentials.ts';
import { generateId } from '../../platform/digest.ts';
import type { Invocation } from '../../tools/executors/executor.ts';
import { getExecutor, type RemoteExecutors } from '../../tools/executors/remote-executor.ts';
import { assertValidArguments } from '../../conversations/ledger/arguments.ts';
import {
  createFieldError,
  createInvalidRequestError,
  createNotFoundError,
  parseInput,
} from '../../platform/errors.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { ResolvedRemoteTool } from '../../tools/tool-source.ts';

export interface ToolTestDependencies {
  catalog: Catalog;
  executors: RemoteExecutors;
  toolResolver: ToolResolver;
}

export interface PreparedToolTest {
  tool: ResolvedRemoteTool;
  invocation: Invocation;
}

/**
 * Validates a test's tool as on saving, and its arguments as for a visitor's call. `bodyText` is the unparsed JSON of
 * `request`, from which large numbers are read exactly.
 */
export function prepareToolTest(
  { catalog, executors, toolResolver }: ToolTestDependencies,
  name: string,
  request: TestRequest,
  bodyText: string,
  actorName: string,
): Promise<PreparedToolTest> {
  const { user = null, claims = null, token } = request;
  const exactBody = toObject(parseExact(bodyText || '{}'));
  const args = toObject(exactBody.args);
  assertExactNumbers(exactBody.tool);
  const unsavedRecord = request.tool && parseInput(Tool, omitDerivedFields(request.tool));

  // A catalog change, because a test can be the first use of a connection, which binds it to an origin.
  return catalog.change(actorName, (draft) => {
    const storedRecord = draft.current.tools.get(name);
    const record = unsavedRecord ? restoreCredentials('tools', unsavedRecord, storedRecord) : storedRecord;
    if (!record) throw createNotFoundError('Tool', name);
    if (record.kind === 'ability')
      throw createInvalidRequestError(
        'An ability runs in the page. Try it there, with data-debug on the script tag.',
      );
    const executor = getExecutor(executors, record);
    executor.validate({ ...record, enabled: false }, draft);

    // An unsaved definition need not repeat `source` in order to inherit.
    const source = record.source ?? (storedRecord?.kind === record.kind ? storedRecord.source : null);
    const tool = toolResolver.resolveRemoteTool(draft.current, name, { ...record, source });
    assertValidArguments(tool, stringifyExact(args));
    if (tool.forwardsToken && !token)
      throw createFieldError('token', 'The tool passes on the visitor’s token. Give one to test with');
    if (user === null && tool.needsUserId)
      throw createFieldError('user', 'The tool uses {{user.id}}. Give a user to test as');
    const missingClaim = findMissingClaim(claims, tool.requiredClaims);
    if (missingClaim !== undefined)
      throw createFieldError(
        'claims',
        `The tool uses {{user.claims.${missingClaim}}}. Give that claim as text, a number or a boolean`,
      );
    return {
      tool,
      invocation: {
        args,
        user,
        claims,
        token,
        callId: generateId(),
        conversationId: generateId(),
        snapshot: draft.current,
      },
    };
  });
}
