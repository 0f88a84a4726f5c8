// Encodes and converts the name-value pairs of a query or a form.
import { decodeComponent } from '../../../tool-runtime/http/template/url.ts';
import type { AddNote } from './notes.ts';
import { splitOnce } from './options.ts';
import { listPlaceholderNames, mapLiterals } from './placeholders.ts';

/** Encodes as curl's `--data-urlencode` does. */
export const encodeLikeCurl = (text: string): string =>
  encodeURIComponent(text.toWellFormed())
    .replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll('%20', '+');

/** Writes the placeholders of encoded `pairs` as `{{name}}`. A pair with none is unchanged. */
export function convertPairs(
  pairs: string,
  convertValue: (name: string, value: string) => string,
  addNote: AddNote,
): string {
  return pairs.replace(/[^&]+/g, (pair) => {
    const [encodedName, encodedValue = ''] = splitOnce(pair, '=');
    const name = decodeComponent(encodedName);
    const template = convertValue(name, decodeComponent(encodedValue));
    if (!listPlaceholderNames(template).length) return pair;
    const convertedPair = `${encodeURIComponent(name)}=${mapLiterals(template, encodeURIComponent)}`;
    const isReencoded = encodeURIComponent(name) !== encodedName || convertedPair.includes('%');
    if (isReencoded) addNote('percent-encoding', name);
    return listPlaceholderNames(encodedName).length ? pair : convertedPair;
  });
}
