// Compiles a pasted request as the server would, to report in the dialog what saving or a call would refuse.
import { HttpTool } from '../../../protocol/tools/http.ts';
import { TemplateError, catchTemplateError } from '../../../tool-runtime/http/template/placeholders.ts';
import { compileRequestTemplate, type RequestTemplate } from '../../../tool-runtime/http/template/request.ts';
import { listRequiredClaims } from '../../../tool-runtime/http/template/user-placeholders.ts';
import { CurlError } from './notes.ts';
import type { CurlRequest, ParsedCurl } from './parse.ts';
import { listParameterNames } from './placeholders.ts';

/** Every position accepts it. */
const PLAIN_VALUE = '1';
/** Only a position that can escape its argument accepts it. */
const PUNCTUATED_VALUE = `a "b" 'c' \\ d`;

/** Throws a `TemplateError`. */
function compileRequest(request: CurlRequest): RequestTemplate {
  const { data: tool, error } = HttpTool.safeParse({
    kind: 'http',
    description: '-',
    parameters: listParameterNames(request).map((name) => ({ name })),
    request: { ...request, body: request.body || null },
  });
  if (!tool) throw new TemplateError(`${error.issues[0]!.path.join('.')}: ${error.issues[0]!.message}`);
  return compileRequestTemplate(tool);
}

/** Throws a `CurlError` for a `request` that saving would refuse. */
export function assertValidRequest(request: CurlRequest): void {
  const { error } = catchTemplateError(() => compileRequest(request));
  if (error) throw new CurlError('invalid-request', error.message);
}

/** Lists the string parameters of `request` that don't accept arbitrary text. */
export function listRestrictedParameters(
  request: CurlRequest,
  parameterTypes: ParsedCurl['parameterTypes'],
): string[] {
  const toPlainValues = (names: string[]) => Object.fromEntries(names.map((name) => [name, PLAIN_VALUE]));
  const names = listParameterNames(request);
  const claims = toPlainValues(listRequiredClaims(request));
  const isAccepted = (args: Record<string, string>) =>
    !catchTemplateError(() =>
      compileRequest(request).build({ ...toPlainValues(names), ...args }, PLAIN_VALUE, claims),
    ).error;
  if (!isAccepted({})) return [];
  return names.filter((name) => !parameterTypes.has(name) && !isAccepted({ [name]: PUNCTUATED_VALUE }));
}
