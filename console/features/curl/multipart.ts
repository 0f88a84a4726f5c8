// Reads the parts of a multipart body, from `--form` options or from the raw text that a browser copies.
import type { MultipartPart } from '../../../tool-runtime/http/template/multipart.ts';
import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import type { FileReader } from './data.ts';
import { CurlError, type AddNote } from './notes.ts';
import { splitOnce } from './options.ts';
import { convertBodyValue } from './placeholders.ts';

/** One `;`-separated word of `--form`. After a closing quote, curl skips to the next `;`. */
const FORM_WORD = /^[ \t\r\n]*(?:"((?:\\[\\"]|\\(?![\\"])|[^"\\])*)"[^;]*|([^;]*))/;
const FORM_PARAMETER = /^;[ \t]*(?:(type|filename|headers|encoder)=)?/i;

/** The text types that curl infers from a part's file name. */
const TYPES_BY_EXTENSION = new Map([
  ['txt', 'text/plain'],
  ['htm', 'text/html'],
  ['html', 'text/html'],
  ['xml', 'application/xml'],
  ['svg', 'image/svg+xml'],
]);

function readFormWord(text: string): [word: string, remainder: string] {
  const [match, quoted, unquoted = ''] = FORM_WORD.exec(text)!;
  return [
    quoted?.replace(/\\([\\"])/g, '$1') ?? unquoted.replace(/[ \t\r\n]+$/, ''),
    text.slice(match.length),
  ];
}

/** Reads `;type=…` and its relatives. An unknown parameter continues a type, as `;charset=utf-8` does. */
function parseFormParameters(text: string): Map<string, string> {
  const parameters = new Map<string, string>();
  let isInType = false;
  for (let remainder = text; remainder;) {
    const [prefix, rawKey] = FORM_PARAMETER.exec(remainder)!;
    const key = rawKey?.toLowerCase();
    const [word, nextRemainder] = readFormWord(remainder.slice(prefix.length));
    if (key) parameters.set(key, word);
    else if (isInType)
      parameters.set(
        'type',
        parameters.get('type') + remainder.slice(0, remainder.length - nextRemainder.length),
      );
    if (key) isInType = key === 'type';
    remainder = nextRemainder;
  }
  return parameters;
}

function parseFormOption([option, argument]: Pair, readFile: FileReader, addNote: AddNote): MultipartPart[] {
  const [name, content] = splitOnce(argument, '=');
  if (!name || content === undefined) throw new CurlError('multipart');
  if (option === 'form-string') return [{ name, value: content }];
  if (content.startsWith('(')) throw new CurlError('multipart');

  // `<id>` is a placeholder, though curl would read the file `id>`.
  const [fileMarker = ''] = /^@|^<(?![\w -]+>)/.exec(content) ?? [];
  const [word, remainder] = readFormWord(content.slice(fileMarker.length));
  const value = fileMarker ? readFile(word) : word;
  if (value === undefined) return [];
  const parameters = parseFormParameters(remainder);
  if (parameters.has('headers') || parameters.has('encoder')) addNote('part-option', name);
  const filename = parameters.get('filename') ?? (fileMarker === '@' ? word : undefined);
  const extension = /\.(\w+)$/.exec(filename ?? '')?.[1]?.toLowerCase() ?? '';
  return [{ name, value, filename, type: parameters.get('type') ?? TYPES_BY_EXTENSION.get(extension) }];
}

/** Throws a `CurlError`. */
export const parseFormOptions = (options: Pair[], readFile: FileReader, addNote: AddNote): MultipartPart[] =>
  options.flatMap((option) => parseFormOption(option, readFile, addNote));

function parseRawPart(text: string, addNote: AddNote): MultipartPart[] {
  const [, head = '', value = ''] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(text) ?? [undefined, text];
  const getParameter = (key: string) =>
    new RegExp(`;\\s*${key}="([^"]*)"`).exec(head)?.[1]?.replace(/%(22|0D|0A)/g, decodeURIComponent);
  const name = getParameter('name');
  const filename = getParameter('filename');
  if (!name) throw new CurlError('multipart');
  // A browser does not copy a file's content.
  if (filename !== undefined && !value.trim()) {
    addNote('file', filename || name);
    return [];
  }
  if (/^(?!content-(disposition|type):)\S/im.test(head)) addNote('part-option', name);
  return [{ name, value, filename, type: /^content-type:\s*(.*)$/im.exec(head)?.[1] }];
}

/** Throws a `CurlError` unless `text` is a complete multipart body. */
export function parseRawMultipart(text: string, contentType: string, addNote: AddNote): MultipartPart[] {
  const boundary = /boundary="?([^";]+)/i.exec(contentType)?.[1] ?? /^--(.+)/.exec(text)?.[1] ?? '';
  const [, ...sections] = `\n${text}`.split(`\n--${boundary}`);
  if (!sections.pop()?.startsWith('--')) throw new CurlError('multipart');
  return sections.flatMap((section) => parseRawPart(section.replace(/^\r?\n|\r$/g, ''), addNote));
}

/** The list of parts that `request.verbatim` sends, one on each line. */
export function formatParts(parts: MultipartPart[], addNote: AddNote): string {
  const lines = parts.map(({ name, value, type, filename }) => {
    if (`${name}${filename}`.includes('\\')) addNote('percent-encoding', name);
    return `  ${JSON.stringify({ [name]: convertBodyValue(name, value), $type: type, $filename: filename })}`;
  });
  return `[\n${lines.join(',\n')}\n]`;
}
