// Applies the owner's choices to a pasted request, and moves its secrets into a connection.
import type { ConnectionInput } from '../../../protocol/admin/connections.ts';
import { buildConnectionInput } from '../../../tool-runtime/credentials/connection.ts';
import { mapRequestSlots, type Slot } from '../../../tool-runtime/credentials/slots.ts';
import { getBodyEncoding } from '../../../tool-runtime/http/template/body.ts';
import { escapeXml } from '../../../tool-runtime/http/template/embedded-text.ts';
import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import { fillText, joinTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import { isJsonTemplate } from '../../../tool-runtime/http/template/verbatim.ts';
import { BROWSER_HEADER } from './headers.ts';
import { createNoteList, type CurlNote } from './notes.ts';
import type { CurlRequest, ParsedCurl } from './parse.ts';
import { listRestrictedParameters } from './template.ts';
import {
  describeValue,
  getInput,
  getRole,
  getValueId,
  listRequestValues,
  listSlots,
  type CurlChoices,
  type RequestValue,
} from './values.ts';

export interface CurlPlan {
  request: CurlRequest;
  connection?: ConnectionInput;
  /** Values that look like credentials, and that the owner chose to keep as fixed text. */
  publicValues: string[];
  /** Secrets that would stay in the tool unmasked, or reach a browser. The plan must not be used while there are any. */
  exposedSecrets: RequestValue[];
  /** The IDs of the values that moved into `connection`, or that a visitor's browser replaces. */
  removedIds: Set<string>;
  parameterTypes: ParsedCurl['parameterTypes'];
  notes: CurlNote[];
}

/** Marks a header or a query pair for removal. Neither can contain it. */
const REMOVED = '\0';

const fillValue = (
  value: RequestValue,
  choices: CurlChoices,
  encode: (text: string) => string = String,
): string => fillText(value.parts, (placeholder) => encode(getInput(value, placeholder, choices)))!;

/** How text is written at `slot`. The traversal itself escapes JSON strings. */
function getEncoder(slot: Slot, { headers, body }: CurlRequest): (text: string) => string {
  if (slot.field === 'request.url') return (text) => encodeURIComponent(text).replaceAll('%3A', ':');
  if (slot.in !== 'body') return String;
  const [, contentType = ''] = Object.entries(headers).find(([name]) => /^content-type$/i.test(name)) ?? [];
  const encoding = getBodyEncoding(contentType);
  if (encoding === 'xml') return escapeXml;
  return encoding === 'form' && !isJsonTemplate(body) ? encodeURIComponent : String;
}

/** The text of `slot` under the role and the inputs that the owner chose for `value`. */
function renderSlot(slot: Slot, value: RequestValue, choices: CurlChoices, request: CurlRequest): string {
  const isLiteral = value.pastedText !== undefined;
  if (getRole(value, choices) === 'parameter') return isLiteral ? joinTemplate(value.parts) : slot.value;
  if (isLiteral && fillValue(value, choices) === slot.decodedValue) return slot.value;
  return fillValue(value, choices, getEncoder(slot, request));
}

function omitRemovedValues(request: CurlRequest): CurlRequest {
  const omitPairs = (pairs: Record<string, string>) =>
    Object.fromEntries(Object.entries(pairs).filter(([, value]) => value !== REMOVED));
  const url = request.url.replace(/\?(.*)/, (_, search: string) => {
    const pairs = search.split('&').filter((pair) => !pair.endsWith(REMOVED));
    return pairs.length ? `?${pairs.join('&')}` : '';
  });
  return { ...request, url, headers: omitPairs(request.headers), query: omitPairs(request.query) };
}

/** A connection holds any number of headers, or else one query pair. */
function selectMovedSecrets(secrets: RequestValue[], values: RequestValue[]): RequestValue[] {
  const headerSecrets = secrets.filter((value) => value.in === 'header' || value.in === 'userinfo');
  if (headerSecrets.length) return headerSecrets;
  // A connection replaces every pair of its name.
  const queryNames = values.filter((value) => value.in === 'query').map(({ name }) => name);
  const isUniqueName = (name: string) => queryNames.indexOf(name) === queryNames.lastIndexOf(name);
  return secrets
    .filter(({ in: location, name }) => location === 'query' && name && isUniqueName(name))
    .slice(-1);
}

/** A browser sends its own cookies and headers, and must get no secret. */
const selectBrowserOmissions = (secrets: RequestValue[], values: RequestValue[]): RequestValue[] =>
  values.filter((value) =>
    value.in === 'header' && (/^cookie$/i.test(value.name) || BROWSER_HEADER.test(value.name))
      ? true
      : secrets.includes(value) && value.in !== 'body' && value.in !== 'path',
  );

function buildConnection(secrets: RequestValue[], choices: CurlChoices): ConnectionInput | undefined {
  const listPairs = (location: Slot['in']) =>
    secrets
      .filter((value) => value.in === location)
      .map((value): Pair => [value.name, fillValue(value, choices)]);
  const [queryPair] = listPairs('query');
  if (queryPair) return buildConnectionInput('query', ...queryPair);
  const headers = listPairs('header');
  const { username, password = '' } = Object.fromEntries(listPairs('userinfo'));
  if (username !== undefined) {
    if (!headers.length) return { type: 'basic', username, password };
    const userInfo = new TextEncoder().encode(`${username}:${password}`);
    headers.unshift(['Authorization', `Basic ${btoa(String.fromCharCode(...userInfo))}`]);
  }
  if (headers.length > 1) return { type: 'headers', headers: Object.fromEntries(headers) };
  return headers[0] && buildConnectionInput('header', ...headers[0]);
}

export function planTool(curl: ParsedCurl, choices: CurlChoices): CurlPlan {
  const { notes, addNote } = createNoteList(curl.notes);
  const values = listRequestValues(curl);
  const valuesById = new Map(values.map((value) => [value.id, value]));
  const secrets = values.filter((value) => getRole(value, choices) === 'secret');
  const removedValues = (choices.asVisitor ? selectBrowserOmissions : selectMovedSecrets)(secrets, values);

  const inlineSecrets = new Map<string, RequestValue>();
  const fixedTexts = new Set<string>();
  const request = omitRemovedValues(
    mapRequestSlots(curl.request, (slot) => {
      const value = valuesById.get(getValueId(slot));
      if (!value) return slot.value;
      if (removedValues.includes(value)) return REMOVED;
      const text = renderSlot(slot, value, choices, curl.request);
      if (secrets.includes(value)) inlineSecrets.set(text, value);
      if (getRole(value, choices) === 'fixed') fixedTexts.add(text);
      return text;
    }) as CurlRequest,
  );
  // Only a value that detection recognizes is masked, and kept out of drafts.
  const slots = listSlots(request);
  const exposedSecrets = [...inlineSecrets]
    .filter(([text]) => {
      const matchingSlots = slots.filter(({ value }) => value === text);
      return choices.asVisitor || !matchingSlots.length || matchingSlots.some((slot) => !slot.isCredential);
    })
    .map(([, value]) => value);
  const publicValues = slots
    .filter(({ isCredential, value }) => isCredential && fixedTexts.has(value) && !inlineSecrets.has(value))
    .map(({ decodedValue }) => decodedValue);

  for (const value of inlineSecrets.values()) addNote('inline-secret', describeValue(value));
  for (const { in: location, name } of removedValues)
    if (choices.asVisitor || location === 'query')
      addNote(choices.asVisitor ? 'visitor-session' : 'query-secret', name);
  for (const name of listRestrictedParameters(request, curl.parameterTypes))
    addNote('restricted-parameter', name);
  const sitePath = request.url.slice(curl.origin.length).replace(/^\/*/, '/');
  return {
    request: choices.asVisitor ? { ...request, url: sitePath } : request,
    connection: choices.asVisitor ? undefined : buildConnection(removedValues, choices),
    publicValues,
    exposedSecrets,
    removedIds: new Set(removedValues.map(({ id }) => id)),
    parameterTypes: curl.parameterTypes,
    notes,
  };
}
