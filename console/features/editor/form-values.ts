// Converts between a tool and the editor's form values.
import type { ToolView } from '../../../protocol/admin/tools.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { MAX_TIMEOUT_MS } from '../../../protocol/limits.ts';
import type { Rule } from '../../../protocol/rules.ts';
import { HttpTool, type Parameter } from '../../../protocol/tools/http.ts';
import {
  listPlaceholders,
  splitTemplate,
  splitUrlTemplate,
  isUserPlaceholder,
} from '../../../tool-runtime/http/template/placeholders.ts';
import { getDefaultErrorOutput } from '../../../tool-runtime/replies/error-output.ts';
import { createFieldError } from '../../api/errors.ts';
import { parseJsonText, validateObject } from '../../forms/json-text.ts';
import { splitLines } from '../../ui/format.ts';
import { formatJson } from '../../ui/json.ts';
import { listUsedPublicValues, type RequestRecord } from '../connections/request-record.ts';
import { toRoute, toRouteValues, type RouteValues } from '../connections/route-values.ts';
import type { ModeChoice, PermissionChoice } from '../tools/policy-fields.tsx';
import { toApprovalValues, type ApprovalValues } from './approval-values.ts';
import { parsePairRows, toPairRecord, toPairRows, type PairRow } from '../../forms/pair-rows.tsx';

type ParameterRow = Omit<Parameter, 'enum'> & { choices: string };

/** Each key is the field's path in the admin API. Drafts store these keys and shapes, so they must not change. */
export interface ToolFormValues extends RouteValues, ApprovalValues {
  name: string;
  title: string;
  description: string;
  enabled: boolean;
  permission: PermissionChoice;
  mode: ModeChoice;
  /** Not sent: the permission in force when the draft's `mode` was chosen. */
  modePermission: PermissionChoice;
  /** The same for `modeRules`. */
  rulesPermission: PermissionChoice;
  rule: Rule | null;
  'request.method': HttpTool['request']['method'];
  'request.url': string;
  'request.headers': PairRow[];
  'request.query': PairRow[];
  'request.styles': PairRow[];
  'request.body': string;
  'request.verbatim': boolean;
  parameters: ParameterRow[];
  /** JSON text. If it is not empty, it replaces `parameters`. */
  inputSchema: string;
  publicValues: string[];
  /** One path per line. */
  output: string;
  errorOutput: string;
  pinned: boolean;
  /** In seconds, unlike the API's field of this name. */
  timeoutMs: string;
  retries: string;
  idempotent: boolean;
}

/** The fields that the editor sends. The server validates them. */
type ToolDefinition = JsonObject & { output: string[]; errorOutput: string[]; timeoutMs: number };

export const EMPTY_PARAMETER: ParameterRow = {
  name: '',
  type: 'string',
  description: '',
  required: true,
  choices: '',
};

export const DEFAULT_TOOL = HttpTool.parse({
  kind: 'http',
  description: '-',
  request: { method: 'GET', url: '/' },
});

/** Uses JSON only if a comma-separated list would not parse back to `choices`. */
const formatChoices = (choices: Parameter['enum'] = []): string =>
  choices.some((choice) => /,|^\[|^\s|\s$|^$/.test(String(choice)))
    ? JSON.stringify(choices)
    : choices.join(', ');

function formatBody(body: unknown): string {
  if (typeof body === 'string') return body;
  return body == null ? '' : formatJson(body);
}

/** Without `tool`, returns the values of a new HTTP tool. */
export function toToolFormValues(tool?: ToolView): ToolFormValues {
  const httpTool = tool?.kind === 'http' ? tool : DEFAULT_TOOL;
  const remoteTool = tool && tool.kind !== 'ability' ? tool : DEFAULT_TOOL;
  const { method, url, headers, query, body, styles, verbatim = false } = httpTool.request;
  const { title, enabled, permission, mode, rule } = tool ?? DEFAULT_TOOL;
  return {
    name: tool?.name ?? '',
    title,
    description: tool?.description ?? '',
    enabled,
    permission: permission ?? '',
    mode: mode ?? '',
    modePermission: '',
    rulesPermission: '',
    rule,
    'request.method': method,
    'request.url': tool ? url : '',
    'request.headers': toPairRows(Object.entries(headers)),
    'request.query': toPairRows(Object.entries(query)),
    'request.styles': toPairRows(Object.entries(styles ?? {})),
    'request.body': formatBody(body),
    'request.verbatim': verbatim,
    parameters: httpTool.parameters.map(({ enum: choices, ...rest }): ParameterRow => ({
      ...rest,
      choices: formatChoices(choices),
    })),
    inputSchema: httpTool.inputSchema ? formatJson(httpTool.inputSchema) : '',
    ...toRouteValues(httpTool, url),
    publicValues: httpTool.publicValues ?? [],
    output: remoteTool.output.join('\n'),
    errorOutput: (tool ? (remoteTool.errorOutput ?? []) : getDefaultErrorOutput([])).join('\n'),
    pinned: tool?.pinned ?? false,
    timeoutMs: String(remoteTool.timeoutMs / 1000),
    retries: String(httpTool.retries),
    idempotent: httpTool.idempotent,
    ...toApprovalValues(tool),
  };
}

export function toParameter({ choices, name, ...rest }: ParameterRow): Parameter {
  const { value } = parseJsonText(choices);
  const unquotedChoices = choices.split(',').flatMap((choice) => choice.trim() || []);
  const parsedChoices = Array.isArray(value)
    ? value
    : rest.type === 'string'
      ? unquotedChoices
      : unquotedChoices.map(Number);
  return { name: name.trim(), ...rest, ...(parsedChoices.length > 0 && { enum: parsedChoices }) };
}

/** An unedited body keeps its stored value. The server parses a body that is text, so an edited one is sent as typed. */
function parseBody(text: string, savedBody: unknown): unknown {
  if (savedBody !== undefined && text === formatBody(savedBody)) return savedBody;
  return text.trim() ? text : null;
}

/** Converts `values`, except the `ApprovalValues`, to the API's shape. Throws a field error for a value that can't be converted. */
export function toDefinition(values: ToolFormValues, savedTool?: ToolView): ToolDefinition {
  const { title, description, enabled, rule, idempotent } = values;
  const savedHttpTool = savedTool?.kind === 'http' ? savedTool : undefined;
  const parsedSchema = parseJsonText(values.inputSchema, validateObject);
  if (parsedSchema.error) throw createFieldError('inputSchema', parsedSchema.error.message);
  const timeoutMs = Math.round(Number(values.timeoutMs) * 1000);
  if (!(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS))
    throw createFieldError('timeoutMs', `Must be more than 0, and at most ${MAX_TIMEOUT_MS / 1000}`);
  const parameters = values.parameters.map(toParameter);
  const index = parameters.findIndex(({ enum: choices }) => choices?.some(Number.isNaN));
  if (index >= 0)
    throw createFieldError(`parameters[${index}]`, 'Must have numbers as its choices, or the type string');
  const styles = parsePairRows('request.styles', values['request.styles']);
  const publicValues = listUsedPublicValues(toRequestRecord(values));
  return {
    title,
    description,
    enabled,
    rule,
    permission: values.permission || null,
    mode: values.mode || null,
    parameters,
    inputSchema: parsedSchema.value,
    request: {
      method: values['request.method'],
      url: values['request.url'].trim(),
      headers: parsePairRows('request.headers', values['request.headers']),
      query: parsePairRows('request.query', values['request.query']),
      body: parseBody(values['request.body'], savedHttpTool?.request.body),
      // An empty `styles` or `publicValues` is sent only to clear a stored one.
      ...((Object.keys(styles).length > 0 || savedHttpTool?.request.styles) && { styles }),
      ...((values['request.verbatim'] || savedHttpTool?.request.verbatim) && {
        verbatim: values['request.verbatim'],
      }),
    },
    ...toRoute(values),
    ...((publicValues.length > 0 || savedHttpTool?.publicValues) && { publicValues }),
    output: splitLines(values.output),
    errorOutput: splitLines(values.errorOutput),
    // Sent only if it is set, or to clear a stored value.
    ...((values.pinned || savedTool?.pinned) && { pinned: values.pinned }),
    timeoutMs,
    retries: Number(values.retries),
    idempotent,
  };
}

/** The form's request. Unlike `toDefinition`, it never throws. */
export function toUnvalidatedRequest(values: ToolFormValues): HttpTool['request'] {
  return {
    method: values['request.method'],
    url: values['request.url'].trim(),
    headers: toPairRecord(values['request.headers']),
    query: toPairRecord(values['request.query']),
    body: values['request.body'],
    verbatim: values['request.verbatim'],
  };
}

/** The record for credential detection. */
export const toRequestRecord = (values: ToolFormValues): RequestRecord => ({
  ...toRoute(values),
  publicValues: values.publicValues,
  request: toUnvalidatedRequest(values),
});

/** Returns a row for each placeholder in the request that no parameter declares. */
export function listMissingParameters(values: ToolFormValues): ParameterRow[] {
  if (values.inputSchema) return [];
  const templates = [...values['request.headers'], ...values['request.query']].map(({ value }) => value);
  const placeholderNames = [
    splitUrlTemplate(values['request.url']),
    ...[...templates, values['request.body']].map(splitTemplate),
  ].flatMap(listPlaceholders);
  return [...new Set(placeholderNames)]
    .filter(
      (name) =>
        name && !isUserPlaceholder(name) && !values.parameters.some((row) => row.name.trim() === name),
    )
    .map((name) => ({ ...EMPTY_PARAMETER, name }));
}
