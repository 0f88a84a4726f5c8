import { HTTP_METHODS, type HttpTool, type Parameter } from '../../../protocol/tools/http.ts';
import { getBodyEncoding } from '../../../tool-runtime/http/template/body.ts';
import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import { hasJsonPrefix } from '../../ui/json.ts';
import { FORM_TYPE, MULTIPART_TYPE, isJsonData, toBodyTemplate, type CurlBody } from './body.ts';
import { joinData, listUrlQueries, type FileReader } from './data.ts';
import { parseHeaders } from './headers.ts';
import { formatParts, parseFormOptions } from './multipart.ts';
import { CurlError, createNoteList, type AddNote, type CurlNote } from './notes.ts';
import { getOptionValues, hasOption, parseOptions, splitOnce } from './options.ts';
import { splitPastedText } from './pasted-text.ts';
import {
  convertValue,
  findTemplateTag,
  hasEmbeddedPlaceholder,
  listParameterNames,
  listPlaceholderNames,
} from './placeholders.ts';
import { assertValidRequest } from './template.ts';
import { parseUrl, toTargetTemplate } from './url.ts';

export type CurlRequest = HttpTool['request'] & { body: string };

export interface ParsedCurl {
  origin: string;
  /** It still holds the command's secrets. */
  request: CurlRequest;
  /** From `--user` or the URL. Each may hold placeholders. */
  basicAuth?: { username: string; password: string };
  /** By name, for the parameters that are not strings. */
  parameterTypes: Map<string, Parameter['type']>;
  notes: CurlNote[];
}

interface Payload {
  /** Undefined if the command has no option that gives data. */
  data?: string;
  formOptions: Pair[];
  isUpload: boolean;
}

function readPayload(options: Pair[], readFile: FileReader): Payload {
  const data = joinData(options, readFile);
  const formOptions = options.filter(([name]) => name.startsWith('form'));
  const [uploadPath] = getOptionValues(options, 'upload-file');
  const methodOptions = [
    data !== undefined && !hasOption(options, 'get') && '--data',
    formOptions.length > 0 && '--form',
    uploadPath !== undefined && '--upload-file',
    hasOption(options, 'head') && '--head',
  ].filter(Boolean);
  if (methodOptions.length > 1) throw new CurlError('conflicting-options', methodOptions.join(' and '));
  if (uploadPath === undefined) return { data, formOptions, isUpload: false };
  return { data: readFile(uploadPath) ?? '', formOptions, isUpload: true };
}

function inferMethod(options: Pair[], { data, formOptions, isUpload }: Payload): string {
  if (hasOption(options, 'head')) return 'HEAD';
  if (isUpload) return 'PUT';
  return formOptions.length || (data !== undefined && !hasOption(options, 'get')) ? 'POST' : 'GET';
}

function parseMethod(options: Pair[], payload: Payload, addNote: AddNote): CurlRequest['method'] {
  const requestedMethod = getOptionValues(options, 'request').at(-1) ?? inferMethod(options, payload);
  const method = HTTP_METHODS.find((supportedMethod) => supportedMethod === requestedMethod.toUpperCase());
  if (!method) throw new CurlError('method', requestedMethod);
  if (method !== requestedMethod) addNote('method-case', method);
  return method;
}

/** `declaredType` is the command's Content-Type header, or null if it removes that header. */
function buildBody(
  { data, formOptions, isUpload }: Payload,
  declaredType: string | null | undefined,
  readFile: FileReader,
  addNote: AddNote,
): CurlBody | undefined {
  if (formOptions.length) {
    if (declaredType === null || (declaredType && getBodyEncoding(declaredType) !== 'multipart'))
      addNote('content-type', MULTIPART_TYPE);
    const parts = parseFormOptions(formOptions, readFile, addNote);
    return { text: parts.length ? formatParts(parts, addNote) : '', contentType: MULTIPART_TYPE };
  }
  if (data === undefined) return undefined;
  const curlType = declaredType === undefined && !isUpload ? FORM_TYPE : declaredType;
  if (!data.trim()) {
    if (data) addNote('empty-body');
    return curlType ? { text: '', contentType: curlType } : undefined;
  }
  // An API that accepts JSON under curl's default type also accepts it as JSON, and many accept only that.
  const contentType = declaredType ?? (isJsonData(data) ? 'application/json' : (curlType ?? 'text/plain'));
  if (contentType !== curlType) addNote('content-type', contentType);
  return toBodyTemplate(data, contentType, addNote);
}

/** Without a colon, curl prompts for the password of `--user`. */
function parseBasicAuth(options: Pair[], urlUserInfo?: string): ParsedCurl['basicAuth'] {
  const optionUserInfo = getOptionValues(options, 'user').at(-1);
  const userInfo = optionUserInfo ?? urlUserInfo;
  if (!userInfo) return undefined;
  const [username, password = optionUserInfo ? '{{password}}' : ''] = splitOnce(userInfo, ':');
  return {
    // An API key is often the user name, with no password.
    username: convertValue(password ? 'username' : 'api_key', username),
    password: convertValue('password', password),
  };
}

/** Parses a pasted cURL command. Throws a `CurlError` if it can't become a tool. */
export function parseCurl(pastedText: string): ParsedCurl {
  const { notes, addNote } = createNoteList();
  const { args, stdin } = splitPastedText(pastedText, addNote);
  const commandText = [...args, stdin].join('\n');
  const templateTag = findTemplateTag(commandText);
  if (templateTag) throw new CurlError('template-tag', templateTag);
  const readFile: FileReader = (path) => {
    if (path === '-' && stdin !== undefined) return stdin;
    addNote('file', path === '-' ? 'standard input' : path);
    return undefined;
  };
  const options = parseOptions(args, addNote);
  const url = parseUrl(options, addNote);
  const payload = readPayload(options, readFile);
  const method = parseMethod(options, payload, addNote);
  const { headers, removedNames } = parseHeaders(options, addNote);
  const declaredType =
    headers.get('content-type')?.[1] ?? (removedNames.has('content-type') ? null : undefined);

  const hasQueryData = hasOption(options, 'get') && payload.data !== undefined && !payload.isUpload;
  if (hasQueryData && hasOption(options, 'url-query')) addNote('ignored-argument', '--url-query');
  const queryParts = [url.search, ...(hasQueryData ? [payload.data] : listUrlQueries(options, readFile))];
  const isBodyless = method === 'GET' || method === 'HEAD';
  if (isBodyless && !hasQueryData && payload.data !== undefined) {
    const isForm = !hasJsonPrefix(payload.data) && getBodyEncoding(declaredType ?? FORM_TYPE) === 'form';
    if (/^\s*(\{\s*\})?\s*$/.test(payload.data)) addNote('empty-body');
    else if (!isForm) throw new CurlError('body-with-get', method);
    else {
      // Some docs combine `-X GET` with `-d`, and mean the query.
      addNote('data-as-query', method);
      queryParts.push(payload.data);
    }
  }
  if (isBodyless && payload.formOptions.length) throw new CurlError('body-with-get', method);
  const body = isBodyless || hasQueryData ? undefined : buildBody(payload, declaredType, readFile, addNote);
  if (body)
    headers.set('content-type', [headers.get('content-type')?.[0] ?? 'Content-Type', body.contentType]);

  const { path, query } = toTargetTemplate(url.path, queryParts.filter(Boolean).join('&'), addNote);
  const request: CurlRequest = {
    method,
    url: url.origin + path,
    headers: Object.fromEntries(headers.values()),
    query: Object.fromEntries(query),
    body: body?.text ?? '',
    verbatim:
      !!body?.text ||
      /\?.*\{/.test(path) ||
      query.some(
        ([, value]) => (hasJsonPrefix(value) && value.includes('"')) || hasEmbeddedPlaceholder(value),
      ),
  };
  assertValidRequest(request);
  const explicitNames = listPlaceholderNames(commandText);
  for (const name of listParameterNames(request))
    if (!explicitNames.includes(name)) addNote('guessed-placeholder', name);
  const hasAuthorization = headers.has('authorization') || removedNames.has('authorization');
  const basicAuth = parseBasicAuth(options, url.userInfo);
  if (basicAuth && hasAuthorization) addNote('ignored-argument', 'the user name and password');
  return {
    origin: url.origin,
    request,
    basicAuth: hasAuthorization ? undefined : basicAuth,
    parameterTypes: body?.parameterTypes ?? new Map(),
    notes,
  };
}
