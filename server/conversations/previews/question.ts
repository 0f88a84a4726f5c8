// Fills in a tool's `confirm` template.
import { truncateText } from '../../../protocol/display/truncate.ts';
import { formatSingleLine } from '../../../protocol/display/single-line.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { MAX_PREVIEW_VALUE_LENGTH } from '../../../protocol/limits.ts';
import { lookUpName } from '../../../protocol/rules.ts';
import { getPreviewPath } from '../../../protocol/tools/preview.ts';
import { fillText, splitTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import { splitPath } from '../../tools/results/paths.ts';
import { maskSecrets } from '../records/field-values.ts';
import { getRecordValue } from '../records/record-data.ts';
import { maskUrlCredentials } from '../records/url-credentials.ts';

/** The dialog shows the whole of a longer value below the question. */
const MAX_VALUE_LENGTH = 80;
/** A line break, the end of a sentence or a quotation mark, with which a value could pass for the owner's words. */
const SENTENCE_BREAK = /[\n\r?!？؟。"“”]|[.:;]\s/;

/** Returns undefined if `value` is missing, empty or a record, none of which a sentence can contain. */
function toPhrase(value: unknown): string | undefined {
  const items = [value].flat();
  if (items.some((item) => item == null || isObject(item) || Array.isArray(item))) return undefined;
  return items.join(', ').trim() || undefined;
}

function getRecordPhrase(record: unknown, path: string): string | undefined {
  const value = getRecordValue(record, path);
  const phrase = toPhrase(value) && toPhrase(maskSecrets(splitPath(path).at(-1) ?? '', value));
  return phrase && maskUrlCredentials(truncateText(phrase, MAX_PREVIEW_VALUE_LENGTH));
}

function formatPhrase(phrase: string): string {
  const line = truncateText(phrase.replace(/\s+/g, ' '), MAX_VALUE_LENGTH);
  const text = formatSingleLine(line);
  const needsQuotes = phrase.length > MAX_VALUE_LENGTH || SENTENCE_BREAK.test(phrase);
  return needsQuotes ? `“${text.replace(/["“”]/g, "'")}”` : text;
}

/**
 * Returns undefined if any placeholder has no value.
 * @param record The result of the preview read, if there is one. Like `args`, it is from `parseForDisplay`.
 */
export function fillQuestion(template: string, args: JsonObject, record?: unknown): string | undefined {
  function getPhrase(placeholder: string): string | undefined {
    const path = getPreviewPath(placeholder);
    return path === undefined ? toPhrase(lookUpName(args, placeholder)) : getRecordPhrase(record, path);
  }
  return fillText(splitTemplate(template), getPhrase, (phrase) => formatPhrase(String(phrase)));
}
