// Compares a request from curl with one from a tool. Each note permits one specific change, and nothing else.
import { parse as parseContentType } from 'content-type';
import type { CurlNote, NoteCode } from '../../../../../console/features/curl/notes.ts';
import type { ReceivedRequest } from '../../../../support/http.ts';

/** The content of every file that a command reads. */
export const FILE_CONTENT = 'FILE-CONTENT';

export interface ComparedRequest {
  method: string;
  target: string;
  headers: Record<string, unknown>;
  body: string;
  /** Replaces `body` for multipart. */
  parts?: { headers: string[]; value: string }[];
}

/** They frame the message, and the transport sets them. */
const FRAMING_HEADER = /^(connection|content-length|transfer-encoding|expect)$/;

function toComparedRequest({ method, url, headers: allHeaders, body }: ReceivedRequest): ComparedRequest {
  const headers = Object.fromEntries(
    Object.entries(allHeaders).filter(([name]) => !FRAMING_HEADER.test(name)),
  );
  // The case of the hex digits that curl writes depends on its version.
  const target = url.replace(/%[\da-f]{2}/gi, (escape) => escape.toUpperCase());
  if (!allHeaders['content-type']?.startsWith('multipart/')) return { method, target, headers, body };
  const { type, parameters } = parseContentType(allHeaders['content-type']);
  const lineBreak = body.includes('\r\n') ? '\r\n' : '\n';
  const sections = (lineBreak + body).split(`${lineBreak}--${parameters.boundary}`).slice(1, -1);
  const parts = sections.map((section) => {
    const [head = '', ...value] = section.slice(lineBreak.length).split(lineBreak + lineBreak);
    return { headers: head.split(lineBreak), value: value.join(lineBreak + lineBreak) };
  });
  return { method, target, headers: { ...headers, 'content-type': type }, body: '', parts };
}

type Adjustment = (curl: ComparedRequest, tool: ComparedRequest, subjects: string[]) => void;

const deleteHeaders = (request: ComparedRequest, names: string[]): void =>
  names.forEach((name) => delete request.headers[name.toLowerCase()]);

const deleteFromBoth: Adjustment = (curl, tool, names) =>
  [curl, tool].forEach((request) => deleteHeaders(request, names));

const removeBody: Adjustment = (curl, tool) => {
  curl.body = '';
  if (!tool.headers['content-type']) deleteHeaders(curl, ['content-type']);
};

const mapQueryPairs = (request: ComparedRequest, mapPairs: (pairs: string[]) => string[]): void => {
  request.target = request.target.replace(
    /\?(.*)/,
    (_, search: string) => `?${mapPairs(search.split('&')).join('&')}`,
  );
};

/** Re-encodes the pairs called one of `names` in a canonical way. */
const reencodePairs = (pairs: string[], names: string[]): string[] =>
  pairs.map((pair) => {
    const parsedPair = new URLSearchParams(pair);
    return names.some((name) => parsedPair.has(name)) ? String(parsedPair) : pair;
  });

/** A code with no entry permits no difference. */
const ADJUSTMENTS: Partial<Record<NoteCode, Adjustment>> = {
  'browser-header': (curl, _, names) => deleteHeaders(curl, names),
  'default-header': deleteFromBoth,
  'reserved-header': deleteFromBoth,
  'content-type': (curl, _, [type]) => (curl.headers['content-type'] = type),
  'empty-body': removeBody,
  'data-as-query'(curl, ...rest) {
    curl.target += (curl.target.includes('?') ? '&' : '?') + curl.body;
    removeBody(curl, ...rest);
  },
  file(curl, _, paths) {
    const isFromFile = (text: unknown) => String(text).includes(FILE_CONTENT);
    curl.body = curl.body
      .split('&')
      .filter((piece) => !isFromFile(piece))
      .join('&');
    curl.parts &&= curl.parts.filter(
      ({ headers, value }) =>
        !isFromFile(value) && !paths.some((path) => headers[0]!.endsWith(`filename="${path}"`)),
    );
    deleteHeaders(
      curl,
      Object.keys(curl.headers).filter((name) => isFromFile(curl.headers[name])),
    );
  },
  'part-option'(curl) {
    for (const part of curl.parts!)
      part.headers = part.headers.filter((line) => /^Content-(Disposition|Type):/.test(line));
  },
  'percent-encoding'(curl, tool, names) {
    for (const request of [curl, tool]) {
      mapQueryPairs(request, (pairs) => reencodePairs(pairs, names));
      request.body = reencodePairs(request.body.split('&'), names).join('&');
    }
  },
  'query-secret'(curl, _, [name]) {
    const isSecret = (pair: string) => Number(pair.startsWith(`${name}=`));
    mapQueryPairs(curl, (pairs) => pairs.toSorted((left, right) => isSecret(left) - isSecret(right)));
  },
  'url-normalized'(curl, tool) {
    for (const request of [curl, tool])
      mapQueryPairs(request, (pairs) => pairs.filter(Boolean).map(decodeURIComponent));
  },
};

/** Returns both requests, less the differences that `notes` name. They must then be equal. */
export function removeNamedDifferences(
  curlRequest: ReceivedRequest,
  toolRequest: ReceivedRequest,
  notes: CurlNote[],
): { curl: ComparedRequest; tool: ComparedRequest } {
  const [curl, tool] = [toComparedRequest(curlRequest), toComparedRequest(toolRequest)];
  for (const { code, subjects } of notes) ADJUSTMENTS[code]?.(curl, tool, subjects);
  return { curl, tool };
}
