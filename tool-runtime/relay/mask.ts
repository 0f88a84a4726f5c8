export const MASK = '••••••••';

/** A shorter secret is masked only as a whole word, and not in encoded forms, which would match by chance. */
const MIN_DISTINCTIVE_LENGTH = 6;
const MAX_HEX_ENCODED_BYTES = 1_000;
/** An upper bound on the length of a secret in any encoding. */
const MAX_ENCODED_SECRET_LENGTH = 100_000;
const NUMERIC_ESCAPE = /(?:(?<!\\)\\+u00|%)([\da-f]{2})|&#x([\da-f]{2,8});|&#(\d{2,8});/gi;

const toUtf8Bytes = (text: string) => [...new TextEncoder().encode(text)];
const toHex = (code: number, digits = 2) => code.toString(16).padStart(digits, '0');
const toBase64 = (bytes: number[]) => btoa(String.fromCharCode(...bytes)).replace(/=+$/, '');

function listEncodings(secret: string) {
  if (secret.length < MIN_DISTINCTIVE_LENGTH) return [secret];
  const bytes = toUtf8Bytes(secret);
  // Inside longer Base64, a secret starts at one of three byte offsets, and shares a character with each neighbour.
  const embeddedForms = [0, 1, 2].map((offset) =>
    toBase64([...Array<number>(offset).fill(0), ...bytes]).slice(
      offset && offset + 1,
      Math.floor(((offset + bytes.length) * 4) / 3),
    ),
  );
  const base64Forms = [toBase64(bytes), ...embeddedForms];
  const hexForms =
    bytes.length > MAX_HEX_ENCODED_BYTES
      ? []
      : ['', '%', '\\u00'].map((prefix) => bytes.map((byte) => prefix + toHex(byte)).join(''));
  return [
    secret,
    ...base64Forms,
    ...base64Forms.map((text) => text.replaceAll('+', '-').replaceAll('/', '_')),
    ...hexForms,
  ];
}

/** Returns a pattern for `character`: literal, or escaped once or twice for JSON, a URL or HTML. */
function buildCharacterPattern(character: string) {
  const codePoint = character.codePointAt(0) ?? 0;
  const codeUnits = character.split('').map((unit) => toHex(unit.charCodeAt(0), 4));
  const alternatives = [
    `\\\\{0,3}${codeUnits.map((unit) => `\\u${unit}`).join('')}`,
    codeUnits.map((unit) => `\\\\{1,2}u${unit}`).join(''),
    toUtf8Bytes(character)
      .map((byte) => `%(?:25)?${toHex(byte)}`)
      .join(''),
    `&#0*${codePoint};|&#x0*${toHex(codePoint, 1)};|&[a-z]{2,8};`,
  ];
  return `(?:${alternatives.join('|')}${character === ' ' ? '|\\+' : ''})`;
}

function maskEncodings(text: string, secrets: readonly string[]): string {
  const forms = [...new Set(secrets.filter(Boolean).flatMap(listEncodings))].sort(
    (a, b) => b.length - a.length,
  );
  const lowercaseText = forms.length ? text.toLowerCase() : '';
  // Letters and digits are matched literally, so most forms are ruled out without building their pattern.
  const canOccur = (form: string) =>
    form.split(/[^a-z\d]+/i).every((run) => lowercaseText.includes(run.toLowerCase()));
  return forms.filter(canOccur).reduce((masked, form) => {
    const pattern = form.replace(/[^a-zA-Z\d]/gu, (character) => buildCharacterPattern(character));
    return masked.replace(
      new RegExp(
        form.length < MIN_DISTINCTIVE_LENGTH ? `(?<![a-z\\d])${pattern}(?![a-z\\d])` : pattern,
        'gi',
      ),
      MASK,
    );
  }, text);
}

const unescapeAlphanumerics = (text: string) =>
  text.replace(NUMERIC_ESCAPE, (escape, hex?: string, entityHex?: string, decimal?: string) => {
    const code = decimal ? Number(decimal) : parseInt(hex ?? entityHex ?? '', 16);
    return code < 128 && /[a-z\d]/i.test(String.fromCharCode(code)) ? String.fromCharCode(code) : escape;
  });

/** Replaces each of `secrets` in `text` with `MASK`, in every encoding in which servers commonly echo a value. */
export function maskSecrets(text: string, secrets: readonly string[]): string {
  if (!secrets.length) return text;
  const masked = maskEncodings(text, secrets);
  const unescaped = unescapeAlphanumerics(masked);
  if (unescaped === masked) return masked;
  // Escaped letters and digits stay as they were sent, unless they spell a secret.
  const remasked = maskEncodings(unescaped, secrets);
  return remasked === unescaped ? masked : remasked;
}

/** Masks `text` whose end is missing. It may end in part of a secret, so its tail is dropped. */
export const maskTruncatedText = (text: string, secrets: readonly string[]): string =>
  maskSecrets(text, secrets)
    .slice(0, -MAX_ENCODED_SECRET_LENGTH)
    .replace(/\p{Cs}$/u, '');
