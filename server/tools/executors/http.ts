import { listArgumentSlots } from '../../../tool-runtime/http/pagination/argument-slots.ts';
import { getMaxDurationMs, sendHttp } from '../../../tool-runtime/http/send.ts';
import { getInputSchema } from '../../../tool-runtime/http/template/arguments.ts';
import { compileRequestTemplate } from '../../../tool-runtime/http/template/request.ts';
import { listRequiredClaims } from '../../../tool-runtime/http/template/user-placeholders.ts';
import { isGraphQlTemplate } from '../../../tool-runtime/replies/graphql.ts';
import type { HttpToolRequest } from '../../../tool-runtime/relay/tool-request.ts';
import { PER_TOKEN_CLAIMS } from '../../../protocol/claims.ts';
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { createFieldError } from '../../platform/errors.ts';
import { assertNoUnusedParameters } from './unused-parameters.ts';
import type { ChannelFactory } from './channels.ts';
import type { RemoteExecutor, RemoteInvocation } from './remote-executor.ts';
import {
  validateRoute,
  validateInputAndOutput,
  toBrowserRequest,
  assertNoInlineCredentials,
  isForbiddenBrowserHeader,
  resolveRunsOn,
  mapTemplateErrors,
} from './remote.ts';

export function buildHttpToolRequest({
  tool,
  args,
  user,
  claims,
  callId,
}: Pick<RemoteInvocation<HttpTool>, 'tool' | 'args' | 'user' | 'claims' | 'callId'>): HttpToolRequest {
  const { output, errorOutput, timeoutMs, retries, idempotent } = tool;
  const template = mapTemplateErrors(() => compileRequestTemplate(tool));
  const request = mapTemplateErrors(() => template.build(args, user, claims));
  request.headers['idempotency-key'] = callId;
  // The model must not be told to page with an argument that it can't set.
  const argumentSlots = listArgumentSlots(getInputSchema(tool), template.locations, args).filter(
    ({ name }) => !Object.hasOwn(tool.boundArguments ?? {}, name),
  );
  const isGraphQl = isGraphQlTemplate(tool.request) || undefined;
  return {
    kind: 'http',
    request,
    argumentSlots,
    isGraphQl,
    output,
    errorOutput,
    timeoutMs,
    retries,
    idempotent,
  };
}

function validateParameters({ parameters, inputSchema }: HttpTool): void {
  if (inputSchema && parameters.length)
    throw createFieldError('inputSchema', 'It stands in for parameters. Give one or the other');
  for (const [index, { name, type, enum: choices = [] }] of parameters.entries()) {
    if (parameters.findIndex((other) => other.name === name) < index)
      throw createFieldError(`parameters[${index}].name`, `"${name}" is there twice`);
    if (choices.some((choice) => typeof choice !== (type === 'integer' ? 'number' : type)))
      throw createFieldError(`parameters[${index}].enum`, `Each choice must be of the type ${type}`);
  }
}

function validateClaimNames({ request }: HttpTool): void {
  const name = listRequiredClaims(request).find((claim) => !claim || PER_TOKEN_CLAIMS.includes(claim));
  if (name !== undefined)
    throw createFieldError(
      'request',
      `"{{user.claims.${name}}}" must name a claim other than ${PER_TOKEN_CLAIMS.join(', ')}`,
    );
}

export const createHttpExecutor = (channels: ChannelFactory): RemoteExecutor<HttpTool> => ({
  describe: (tool) => ({
    inputSchema: getInputSchema(tool),
    runsOn: resolveRunsOn(tool, tool.request.url),
    maxDurationMs: getMaxDurationMs(tool),
    isIdempotent: tool.idempotent,
    target: tool.request,
  }),

  validate(tool, draft, validSchema) {
    validateParameters(tool);
    validateClaimNames(tool);
    validateInputAndOutput(tool, getInputSchema(tool), validSchema);
    const { origin, unusedNames } = mapTemplateErrors(() => compileRequestTemplate(tool));
    assertNoUnusedParameters(tool, unusedNames);
    if (resolveRunsOn(tool, tool.request.url) === 'browser') {
      const forbiddenHeader = Object.keys(tool.request.headers).find(isForbiddenBrowserHeader);
      if (forbiddenHeader)
        throw createFieldError(`request.headers.${forbiddenHeader}`, 'The browser sets this header itself');
      assertNoInlineCredentials('tools', tool);
    }
    validateRoute(tool, origin, draft);
  },

  buildBrowserRequest(invocation) {
    const toolRequest = buildHttpToolRequest(invocation);
    return toBrowserRequest(invocation, toolRequest.request.url, toolRequest);
  },

  async execute(execution) {
    const toolRequest = buildHttpToolRequest(execution);
    return sendHttp(toolRequest, channels.openForCall(execution, toolRequest.request.url));
  },
});
