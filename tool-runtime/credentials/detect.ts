// Classifies the literal values of a request as credentials, by field name and by value format.

const PLACEHOLDER = /\{\{[^{}]*\}\}|\{[^{}"]+\}/g;
const AUTH_SCHEME = /^(bearer|basic|token|bot|key|api-?key)(\s+|$)/i;

/** Matched against a name's lowercase letters and digits. Any literal value in such a field is a credential. */
const SECRET_NAME =
  /(secret|passw(or)?d|passphrase|pwd|^pw|^pass|authorization|authentication|credentials?|jwt|bearer|token|(api|access|secret|private|subscription|consumer|client|app|application|auth|license|master|admin|functions)key)(v?\d)?$/;
/** Such a field also holds identifiers, so its value must be opaque to count. */
const AMBIGUOUS_NAME =
  /(key|keyvalue|auth|sig|signature|session|sessionid|bypass|license|honeycombteam|(access|auth|api)code|^x?(api|access)|^(sid|appid|code|ak|tk))$/;
const NON_SECRET_NAME =
  /(page|paging|pagination|next|continuation|cursor|sync|storefrontaccess)token$|(project|issue|sort|partition|row|cache|idempotency|object|primary|foreign|publishableapi|public|publishable|site)key$/;
/** Flags that APIs take in fields such as `X-CSRF-Token` and `include_secret`. */
const FLAG_VALUE = /^(true|false|yes|no|on|off|null|none|[01]|fetch|no-?check|include|omit|required)$/i;
/** A token can be a currency, given by its ticker symbol or contract address, as in `?sellToken=USDC`. */
const CURRENCY_NAME = /^((from|to|buy|sell|base|quote)_?)?token$/i;
const CURRENCY_VALUE = /^([A-Z]{2,5}|0x[\dA-Fa-f]{40})$/;

/** Key formats that identify a credential in a field of any name. */
const SECRET_FORMAT = new RegExp(
  [
    /(?<![a-z\d])([sr]k_(live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|shp(at|ca|ss)_|sb_secret_)[\w-]{8}/,
    /(?<![\w-])(sk-(?=[\w-]{0,200}([A-Z]|[a-z\d]{20}))[\w-]{20}|hf_[A-Za-z\d]{30}|key-[\da-f]{32}|AIza[\w-]{30}|SG\.[\w-]{16,}\.|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]|bot\d{5,}:[\w-]{20})/,
    /-----BEGIN [A-Z ]*PRIVATE KEY|:\/\/[^\s/:@]+:[^\s/@{}]+@/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Whether `value` is a key that its issuer intends for browsers, such as Stripe's `pk_` or Supabase's anon key. */
function isPublishableKey(value: string): boolean {
  if (/^(pk_(live|test)_|pk\.eyJ|sb_publishable_)/.test(value)) return true;
  const [, payload] = /^eyJ[\w-]+\.([\w-]+)\.[\w-]+$/.exec(value) ?? [];
  try {
    return !!payload && /"role":\s*"anon"/.test(atob(payload.replaceAll('-', '+').replaceAll('_', '/')));
  } catch {
    return false;
  }
}

/** A word, a camelCase name or a number, as in `PROJ-1`, `createdAt` and `SUMMER2026`. */
const READABLE_RUN =
  /^(([A-Z]?[a-z]{1,19}([A-Z][a-z]{2,19}|At|By|Id|In|Of|On|To)*|[A-Z]{1,15})\d{0,4}|\d{1,15}|.{1,3})$/;

/** Whether `text` is one generated token of at least `minLength` characters, rather than words and numbers. */
const isOpaque = (text: string, minLength: number): boolean =>
  text.length >= minLength &&
  /^[\w.~+/=:%|!*$@#-]+$/.test(text) &&
  (/secret/i.test(text) || text.split(/[^a-z\d]+/i).some((run) => run && !READABLE_RUN.test(run)));

/** The generated tokens in the literal parts of `text`. */
export const listOpaqueWords = (text: string, minLength = 8): string[] =>
  text
    .replace(PLACEHOLDER, ' ')
    .split(/[\s,;"'()]+/)
    .filter((word) => isOpaque(word, minLength));

function classifyName(name: string): 'secret' | 'ambiguous' | 'other' {
  const letters = name.toLowerCase().replace(/[^a-z\d]/g, '');
  if (NON_SECRET_NAME.test(letters)) return 'other';
  if (SECRET_NAME.test(letters)) return 'secret';
  return AMBIGUOUS_NAME.test(letters) ? 'ambiguous' : 'other';
}

/** Whether a header, query parameter or body field called `name` can hold a credential. */
export const isCredentialName = (name: string): boolean => classifyName(name) !== 'other';

/** Whether any literal value in a field called `name` is a credential. */
export const isSecretName = (name: string): boolean => classifyName(name) === 'secret';

export const hasPlaceholder = (value: string): boolean => value.search(PLACEHOLDER) >= 0;

/** The `[name, value]` pairs of a Cookie header that hold a credential. */
export const findSecretCookies = (header: string): [name: string, value: string][] =>
  header.split(';').flatMap((cookie): [string, string][] => {
    const [name = '', ...parts] = cookie.trim().split('=');
    const value = parts.join('=');
    const isSecret = isCredential(/sess|sid$|auth|token|jwt/i.test(name) ? 'secret' : 'key', value);
    return isSecret ? [[name, value]] : [];
  });

/** Whether the header, query parameter or body field `name` holds a literal credential in `value`. */
export function isCredential(name: string, value: string): boolean {
  if (/^cookie$/i.test(name)) return findSecretCookies(value).length > 0;
  const literal = value.replace(PLACEHOLDER, ' ').trim().replace(AUTH_SCHEME, '');
  if (!literal || FLAG_VALUE.test(literal) || isPublishableKey(literal)) return false;
  if (SECRET_FORMAT.test(literal)) return true;

  const nameKind = classifyName(name);
  if (nameKind === 'secret' && !hasPlaceholder(value))
    return !(CURRENCY_NAME.test(name) && CURRENCY_VALUE.test(literal));
  if (nameKind === 'other') return /^(bearer|basic) /i.test(value) && isOpaque(literal, 12);
  return /^code$/i.test(name) ? isOpaque(literal, 20) : listOpaqueWords(literal).length > 0;
}

/** What a URL addresses. The URL of a webhook receiver or an MCP server is often its only authentication. */
export type UrlKind = 'api' | 'mcp' | 'webhook';

/** The paths that Slack, Discord and Zapier put before the secret of an incoming webhook. */
const SECRET_PATH_PREFIX = /\/(services\/T\w+\/B\w+|api\/webhooks\/\d{15,}|hooks\/catch\/\d+)\/$/;
/** What precedes the key in APIs that take it in the path: a segment that names it, or a well-known base URL. */
const KEY_PATH_PREFIX =
  /(\/(api[_-]?key|key|token|secret)|\.(infura\.io|alchemy\.com|exchangerate-api\.com)\/v\d+|\.bitrix24\.[a-z.]+\/rest\/\d+)\/$/i;
/** A hook's host or path, but not a path segment that only ends in the word, such as `react-hooks`. */
const HOOK_URL = /^https?:\/\/[^/]*hook|\/(incoming[_-]?)?(web[_-]?)?hook/i;

/** Whether the path segment `segment`, which follows `prefix` in a URL of `kind`, is a credential. */
export function isSecretPathSegment(prefix: string, segment: string, kind: UrlKind): boolean {
  if (!segment || hasPlaceholder(segment)) return false;
  if (SECRET_PATH_PREFIX.test(prefix) || isCredential('', segment)) return true;
  if (kind === 'webhook') return isOpaque(segment, 8);
  const [, matrixName, matrixValue] = /;([^;=]+)=([^;]+)$/.exec(segment) ?? [];
  if (matrixName && matrixValue) return isCredential(matrixName, matrixValue);
  // In other URLs an opaque segment is usually the id of a record. A path on the site's own origin is public.
  if (prefix.startsWith('/') || CURRENCY_VALUE.test(segment)) return false;
  if (KEY_PATH_PREFIX.test(prefix)) return isOpaque(segment, 16);
  return (kind === 'mcp' || HOOK_URL.test(prefix)) && isOpaque(segment, 20);
}
