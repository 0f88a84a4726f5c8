// Converts the data of a command to a tool's body template.
import type { Parameter } from '../../../protocol/tools/http.ts';
import { getBodyEncoding } from '../../../tool-runtime/http/template/body.ts';
import { isSinglePlaceholder, splitTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import { isJsonLines, isJsonTemplate } from '../../../tool-runtime/http/template/verbatim.ts';
import { hasJsonPrefix, isContainer, parseJsonOrText } from '../../ui/json.ts';
import { formatParts, parseRawMultipart } from './multipart.ts';
import type { AddNote } from './notes.ts';
import { convertPairs } from './pairs.ts';
import {
  convertBodyValue,
  convertJson,
  convertText,
  listBarePlaceholders,
  listPlaceholderNames,
} from './placeholders.ts';

export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const MULTIPART_TYPE = 'multipart/form-data';

export interface CurlBody {
  text: string;
  contentType: string;
  /** By name, for the parameters that are not strings. */
  parameterTypes?: Map<string, Parameter['type']>;
}

export const isJsonData = (data: string): boolean =>
  hasJsonPrefix(data) && (isJsonTemplate(convertJson(data)) || isContainer(parseJsonOrText(data)));

function toJsonBody(data: string, contentType: string, addNote: AddNote): CurlBody {
  const text = convertJson(data);
  const isValid =
    listPlaceholderNames(text).length > 0 || isJsonLines(text) || parseJsonOrText(text) !== text;
  if (!isValid && getBodyEncoding(contentType) === 'json') addNote('invalid-json');
  // Outside quotes, a placeholder nearly always stands for a number.
  const parameterTypes = new Map(listBarePlaceholders(text).map((name) => [name, 'number' as const]));
  return { text, contentType, parameterTypes };
}

/** `data` is not blank. Throws a `CurlError`. */
export function toBodyTemplate(data: string, contentType: string, addNote: AddNote): CurlBody {
  const encoding = getBodyEncoding(contentType);
  if (encoding === 'multipart')
    return {
      text: formatParts(parseRawMultipart(data, contentType, addNote), addNote),
      contentType: MULTIPART_TYPE,
    };

  const text = convertText(data);
  const names = listPlaceholderNames(text);
  if (isSinglePlaceholder(splitTemplate(text.trim())))
    return {
      text,
      contentType,
      parameterTypes: new Map(/json|form/.test(encoding) ? [[names[0]!, 'object']] : []),
    };
  if (/^[^;]*json/i.test(contentType) || (encoding === 'form' && isJsonData(data)))
    return toJsonBody(data, contentType, addNote);
  if (encoding === 'form') return { text: convertPairs(data, convertBodyValue, addNote), contentType };
  return { text, contentType };
}
