// Rewrites the placeholder styles of API docs as `{{name}}`.
import type { HttpTool } from '../../../protocol/tools/http.ts';
import { isCredentialName } from '../../../tool-runtime/credentials/detect.ts';
import { JSON_TOKEN } from '../../../tool-runtime/http/template/body.ts';
import {
  isSinglePlaceholder,
  isUserPlaceholder,
  joinTemplate,
  listPlaceholders,
  splitTemplate,
  splitUrlTemplate,
} from '../../../tool-runtime/http/template/placeholders.ts';
import { isJsonTemplate } from '../../../tool-runtime/http/template/verbatim.ts';
import { isGraphQlDocument } from '../../../tool-runtime/replies/graphql.ts';

/** `{{x}}`, `${x}`, `$NAME` and `YOUR_NAME`, which are unambiguous even in prose. */
const EXPLICIT_PLACEHOLDER =
  /\{\{([^{}]*)\}\}|\$\{(\w+)\}|(?<![\w$])\$([A-Z][A-Z\d_]+)\b|(?<![\w<{[-])(YOUR[_-][A-Z\d_-]*[A-Z\d])/g;
/** `{x}` and `<x>`. Inside a body's text they are more likely GraphQL or HTML. */
const BRACKETED_PLACEHOLDER = /(?<!\{)\{([A-Za-z_][\w.-]*)\}(?!\})|<([A-Za-z_][\w -]*)>/g;
/** Styles that count only as a whole value or path segment. */
const WHOLE_PLACEHOLDER =
  /^(?:\{([A-Za-z_][\w.-]*)\}|<([A-Za-z_][\w -]*)>|:([A-Za-z_]\w*)|\[([A-Z]+_[A-Z_]+)\]|([Yy]our[_-][\w-]+|[A-Z][A-Z_]*_(?:ID|KEY|TOKEN|SECRET)))$/;
/** What docs write in a credential's field, after any scheme such as `Bearer`. */
const SAMPLE_SECRET =
  /^((?:Bearer|Basic|Token|Bot|Key) )?([A-Z_-]*(?:TOKEN|KEY|SECRET|PASSWORD)[A-Z_-]*|your[-_ ][\w -]+|\[[\w -]+\]|[\w-]*(?:x{4,}|\*{3,}|•{3,}|\.{3}|…))$/i;
/** Postman writes a value's type instead of its name. */
const TYPE_NAME = /^(string|integer|long|number|double|boolean|date(Time)?|uuid)$/;
const BARE_PLACEHOLDER = /\{\{[^{}]*\}\}|\$\{\w+\}|\$[A-Z]\w+|<[A-Za-z_][\w -]*>|\{[A-Za-z_]\w*\}/;
/** A member's key and its string or bare placeholder, or either of those alone. */
const JSON_MEMBER = new RegExp(
  String.raw`("((?:[^"\\]|\\.)*)"\s*:\s*)?(?:("(?:[^"\\]|\\.)*")|(${BARE_PLACEHOLDER.source}))?`,
  'g',
);

export function toPlaceholder(text: string): string {
  if (isUserPlaceholder(text.trim())) return `{{${text.trim()}}}`;
  return `{{${text.match(/\w+/g)?.join('_').slice(0, 64) ?? 'value'}}}`;
}

export const listPlaceholderNames = (text: string): string[] => [
  ...new Set(listPlaceholders(splitTemplate(text))),
];

/** Whether `text` has a placeholder that is not all of it. */
export const hasEmbeddedPlaceholder = (text: string): boolean =>
  listPlaceholderNames(text).length > 0 && !isSinglePlaceholder(splitTemplate(text));

/** Finds a section, a partial or a comment of Mustache or Handlebars. */
export const findTemplateTag = (text: string): string | undefined => /\{\{[#/^>!][^{}]*\}\}/.exec(text)?.[0];

/** The placeholders of `request` that the model fills in. */
export const listParameterNames = ({
  url,
  query,
  headers,
  body,
}: HttpTool['request'] & { body: string }): string[] => [
  ...new Set(
    [
      ...listPlaceholders(splitUrlTemplate(url)),
      ...[...Object.values(query), ...Object.values(headers), body].flatMap(listPlaceholderNames),
    ].filter((name) => !isUserPlaceholder(name)),
  ),
];

/** Applies `mapLiteral` to the text between the placeholders of `template`. */
export const mapLiterals = (template: string, mapLiteral: (literal: string) => string): string =>
  joinTemplate(splitTemplate(template).map((part, index) => (index % 2 ? part : mapLiteral(part))));

function replacePlaceholders(text: string, pattern: RegExp, fieldName: string): string {
  return text.replace(pattern, (_, ...groups: unknown[]) => {
    const name = groups.find((group) => typeof group === 'string') ?? '';
    return toPlaceholder(fieldName && TYPE_NAME.test(name) ? fieldName : name);
  });
}

/** In GraphQL, `{name}` is a selection and `$NAME` may be a variable. `{name}` alone is still a placeholder. */
const isGraphQl = (text: string): boolean =>
  isGraphQlDocument(text.replace(/\\[nrt]/g, ' ')) && /^\s*[a-z]|\{[^{}]*[({]/.test(text);

/** For free text, such as a plain-text body. */
export function convertText(text: string): string {
  const isDeclaredVariable = (match: string) => match.startsWith('$') && text.includes(`${match}:`);
  return text.replace(EXPLICIT_PLACEHOLDER, (match) =>
    isGraphQl(text) && isDeclaredVariable(match)
      ? match
      : replacePlaceholders(match, EXPLICIT_PLACEHOLDER, ''),
  );
}

/** For JSON text. A placeholder may also stand for a whole value, without quotes. */
export function convertJson(json: string): string {
  return json.replace(JSON_MEMBER, (match, prefix = '', key = '', quoted?: string, bare?: string) => {
    if (bare) return prefix + convertBodyValue(key, bare);
    return quoted ? `${prefix}"${convertBodyValue(key, quoted.slice(1, -1))}"` : match;
  });
}

/** The placeholders of `json` that are outside its strings. */
export const listBarePlaceholders = (json: string): string[] =>
  (json.match(JSON_TOKEN) ?? []).filter((token) => !token.startsWith('"')).flatMap(listPlaceholderNames);

/** For the value of the body field `name`. */
export function convertBodyValue(name: string, value: string): string {
  const json = /^\s*[{[][^"]*"/.test(value) && convertJson(value);
  if (json && isJsonTemplate(json)) return json;
  const converted = replacePlaceholders(convertText(value), WHOLE_PLACEHOLDER, name);
  const [, scheme = '', sample] = (isCredentialName(name) && SAMPLE_SECRET.exec(converted)) || [];
  return sample
    ? scheme + toPlaceholder(/^[A-Z_]+$/.test(sample) && !/^X+$/.test(sample) ? sample : name)
    : converted;
}

/** For the value of the header or query pair `name`. */
export function convertValue(name: string, value: string): string {
  const converted = convertBodyValue(name, value);
  return isJsonTemplate(converted) || (name === 'query' && isGraphQl(value))
    ? converted
    : replacePlaceholders(converted, BRACKETED_PLACEHOLDER, name);
}

export const convertPathSegment = (segment: string): string =>
  convertValue('', segment.replace(/^:([A-Za-z_]\w*)|\$([A-Z][A-Z\d_]+)\b/g, '{{$1$2}}'));
