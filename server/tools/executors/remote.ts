// Validation and request helpers shared by the HTTP and MCP executors.
import { isDeepStrictEqual } from 'node:util';
import { findCredentials } from '../../../tool-runtime/credentials/records.ts';
import { fillHeaders } from '../../../tool-runtime/http/template/headers.ts';
import { splitFieldTemplates, TemplateError } from '../../../tool-runtime/http/template/placeholders.ts';
import { getUserValue } from '../../../tool-runtime/http/template/user-placeholders.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { isValidPathList } from '../../../tool-runtime/replies/mapping.ts';
import type { BrowserRequest, ToolRequest } from '../../../tool-runtime/relay/tool-request.ts';
import { getDefaultRunsOn, type RunsOn } from '../../../protocol/tools/remote.ts';
import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import type { Draft } from '../../catalog/draft.ts';
import { bindConnection } from '../credentials/binding.ts';
import { assertAllowedDomain } from '../../platform/outbound/outbound.ts';
import { createFieldError, createInvalidRequestError } from '../../platform/errors.ts';
import { findSchemaProblem } from '../validation/validate.ts';
import type { RemoteInvocation } from './remote-executor.ts';

type Route = Pick<RemoteTool, 'runsOn' | 'connection' | 'forwardToken'>;

/** The explicit `runsOn`, or else the default for `url`. */
export function resolveRunsOn({ runsOn }: Pick<Route, 'runsOn'>, url: string): RunsOn {
  return runsOn ?? getDefaultRunsOn(url);
}

/** Whether a browser's `fetch` silently drops the request header `name`. */
export const isForbiddenBrowserHeader = (name: string): boolean =>
  /^(cookie|origin|referer|date|via|dnt|sec-.*|proxy-.*)$/i.test(name);

/** For a stored tool that is unsafe to send. The visitor sees the message, so it names no configuration. */
export const createOutdatedToolError = (): Error =>
  createInvalidRequestError('The request was not sent: this tool must be updated by the site’s owner.');

/** Runs `operation`, and rethrows a TemplateError as an ApiError. */
export function mapTemplateErrors<Result>(operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { issue } = error;
    throw issue ? createFieldError(issue.path, issue.message) : createInvalidRequestError(error.message);
  }
}

/**
 * Throws unless `runsOn`, `connection` and `forwardToken` are compatible, and binds the connection to `origin` on its
 * first use. `origin` is empty for a relative URL.
 */
export function validateRoute(
  { runsOn, connection, forwardToken }: Route,
  origin: string,
  draft: Draft,
): void {
  if (!origin && runsOn === 'server')
    throw createFieldError('runsOn', 'The server needs a full URL. A path runs in the browser');
  if (connection === null) return;
  if (forwardToken)
    throw createFieldError('forwardToken', 'The visitor’s token goes in place of a connection. Choose one');
  if (!origin || runsOn === 'browser')
    throw createFieldError(
      'connection',
      'A call that runs in the browser can’t use one, since the visitor would see its secret',
    );
  bindConnection(draft, connection, origin);
}

/** Throws if `record`, which runs in the browser, has an inline credential. */
export function assertNoInlineCredentials(collection: 'tools' | 'mcpServers', record: object): void {
  const [credential] = findCredentials(collection, record);
  if (credential)
    throw createFieldError(
      credential.field,
      'Must not hold a credential, since the call runs in the browser, where every visitor could read it. Remove it, or run the call on the server with a connection. If it is not secret, list the value in publicValues',
    );
}

/** Returns why `schema` can't be a tool's input schema, or undefined if it can. */
export function findInputSchemaProblem(schema: JsonObject): string | undefined {
  if (schema.type !== undefined && schema.type !== 'object') return 'Its type must be "object"';
  return findSchemaProblem(schema);
}

export function validateInputAndOutput(
  tool: RemoteTool,
  inputSchema: JsonObject,
  validSchema?: JsonObject | null,
): void {
  const problem = !isDeepStrictEqual(inputSchema, validSchema) && findInputSchemaProblem(inputSchema);
  if (problem) throw createFieldError('inputSchema', problem);
  for (const field of ['output', 'errorOutput'] as const) {
    const invalidIndex = tool[field]?.findIndex((line) => !isValidPathList(line)) ?? -1;
    if (invalidIndex >= 0)
      throw createFieldError(
        `${field}[${invalidIndex}]`,
        'Must be a path such as status, customer.name or items[].name',
      );
  }
}

/** Returns the visitor's JWT if the tool has `forwardToken`, and throws if it is then missing. */
export function getForwardedToken({ tool, token }: RemoteInvocation): string | undefined {
  if (tool.forwardToken && !token)
    throw createInvalidRequestError('The tool passes on the visitor’s token, and there is none.');
  return tool.forwardToken ? token : undefined;
}

/** Wraps `toolRequest` for the widget's worker. Throws if it would expose a credential, or if `url` is not allowed. */
export function toBrowserRequest(
  invocation: RemoteInvocation,
  url: string,
  toolRequest: ToolRequest,
): BrowserRequest {
  // Validation rejects such a tool, but an earlier release may have stored one.
  if (findCredentials('tools', invocation.tool).length) throw createOutdatedToolError();
  if (!url.startsWith('/')) assertAllowedDomain(invocation.snapshot.settings, new URL(url));
  return { work: toolRequest, token: getForwardedToken(invocation) };
}

/** Fills the `headers` of an MCP server for one caller. Throws an ApiError if the caller lacks a value. */
export function fillSourceHeaders(
  headers: Record<string, string>,
  { user, claims }: Pick<RemoteInvocation, 'user' | 'claims'>,
): Record<string, string> {
  return mapTemplateErrors(() =>
    fillHeaders(splitFieldTemplates(headers), (name) => getUserValue(name, user, claims ?? null)),
  );
}
