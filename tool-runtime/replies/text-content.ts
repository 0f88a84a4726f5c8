// Reads a body that is not JSON: a page, other text, or a file.
import type { RequestChannel } from '../relay/channel.ts';
import { maskTruncatedText, maskSecrets } from '../relay/mask.ts';
import type { ResponseBody } from './body.ts';
import { withholdText, type OutputMapping, type ReplyContent } from './content.ts';
import { isBrokenJson } from './json-reply.ts';

const MAX_ERROR_PAGE_LENGTH = 500;
/** In a deeply nested page, a tag takes as long to convert as this many bytes of JSON take to read. */
const WORK_BYTES_PER_TAG = 200;
/** How much of a body is inspected to tell its format, as in the MIME Sniffing standard. */
const SNIFFED_LENGTH = 1_445;

const DOCUMENT_START = /^\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)[\s>]/i;
const HTML_TAG =
  /<(!doctype html|html|head|body|meta|script|style|main|section|article|div|span|p|br|h[1-6]|[uod]l|li|table|tr|form|input|pre|a|b|strong|em|img)[\s/>]/i;
const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip)$)/;
const BINARY_CONTENT = /^%PDF-|[\0-\u0008\u000e-\u001a]/; // oxlint-disable-line no-control-regex

/** Whether `body` is markup. PHP and Express label any output as HTML, including plain text, CSV and XML. */
function isHtmlMarkup({ text, mediaType }: ResponseBody): boolean {
  if (DOCUMENT_START.test(text.slice(0, SNIFFED_LENGTH))) return true;
  return mediaType.includes('html') && !/^\s*(<\?xml|[{[]\s*["{])/.test(text) && HTML_TAG.test(text);
}

/** Whether the target of a redirect is a page for people, and not the API's reply. */
export const isWebPage = (body: ResponseBody): boolean =>
  body.mediaType.includes('html')
    ? !/^\s*[{[]/.test(body.text) && !isJsonContainer(body)
    : isHtmlMarkup(body);

const isJsonContainer = ({ jsonReply }: ResponseBody) => /^[{[]/.test(jsonReply?.json ?? '');

function isBinary({ text, mediaType }: ResponseBody): boolean {
  if (text.includes('\0') || BINARY_TYPE.test(mediaType)) return true;
  return !mediaType.startsWith('text/') && BINARY_CONTENT.test(text.slice(0, SNIFFED_LENGTH));
}

async function readPage(html: string, isError: boolean, channel: RequestChannel): Promise<ReplyContent> {
  const converter = await import('./html-text.ts').catch(() => undefined);
  if (!converter)
    return { result: 'The reply is a web page, and its reader failed to load.', fault: 'unmappable' };
  const { text, isTruncated, tagCount } = converter.extractPageText(html);
  channel.recordWork?.(tagCount * WORK_BYTES_PER_TAG);
  if (!text && isError) return {};
  const result = text || 'The reply is a web page with no text. It may need a browser to run its scripts.';
  return { result, ...(isTruncated && { facts: { isTruncated } }) };
}

/** Masks `text` first, because part of a secret would not be recognized. */
function shortenErrorPage(text: string, secrets: readonly string[]): string {
  const masked = maskSecrets(text, secrets);
  return masked.length > MAX_ERROR_PAGE_LENGTH
    ? `${masked.slice(0, MAX_ERROR_PAGE_LENGTH).toWellFormed()}…`
    : masked;
}

/** Secrets are masked before anything is cut or converted. The caller masks the result again. */
export async function selectTextContent(
  body: ResponseBody,
  mapping: OutputMapping,
  isError: boolean,
  channel: RequestChannel,
): Promise<ReplyContent> {
  const { secrets } = channel;
  const { text, mediaType, isTruncated } = body;
  if (!text.trim()) return {};
  const notice = withholdText(mapping, isError);
  if (notice) return notice;
  if (isBinary(body))
    return { result: `The reply is a file (${mediaType || 'of no stated type'}), which can’t be shown.` };
  // A browser returns the decodable prefix of a truncated compressed stream, without an error.
  if (!isTruncated && isBrokenJson(text, mediaType))
    return { result: 'The reply was cut short, or is not the JSON that it claims to be.', fault: 'broken' };
  if (isHtmlMarkup(body)) {
    const page = await readPage(maskSecrets(text, secrets), isError, channel);
    return isError ? { result: page.result && shortenErrorPage(page.result, secrets) } : page;
  }
  return isTruncated
    ? { result: maskTruncatedText(text, secrets), facts: { isTruncated } }
    : { result: text };
}
