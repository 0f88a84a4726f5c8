// Searches a message, a setting or a result for one whole address.
import { decodeHTMLAttribute } from 'entities/decode';
import { normalizePhoneNumber, parseAddress, type Address } from './address.ts';
import { findAddressesInText, trimPunctuation } from './find-addresses.ts';
import { getParseCost, getScanCost, type WorkBudget } from './work-budget.ts';

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
const PHONE_NUMBER = /\+?\(?\d(?:[ ().-]{0,2}\d){2,20}/g;
/** The longest JSON string or HTML attribute that is read as one URL, with its spaces. */
const MAX_SPACED_URL_LENGTH = 2_000;
const MAX_SEARCH_TERMS = 8;

const unescapeJson = (text: string): string =>
  text.replace(JSON_ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);

/** JSON is unescaped twice, since a string in a result often holds JSON text. */
export const unescapeText = (text: string): string => unescapeJson(unescapeJson(text));

/** Returns runs of letters and digits that every spelling of `address` contains. The last are the most selective. */
function listSearchTerms({ normalized }: Address): string[] {
  const invariantText = normalized.toLowerCase().replace(/^https?:|%[\da-f]{2}|xn--[a-z\d-]+/g, ' ');
  return [...new Set(invariantText.match(/[a-z\d]+/g))].reverse().slice(0, MAX_SEARCH_TERMS);
}

/** Whether `candidate`, from a source, is `address`. A model may upgrade it to https, or lowercase an email address. */
function isSameAddress(candidate: string, address: Address): boolean {
  const { type, normalized } = parseAddress(candidate, 'http');
  const variant = type === 'email' ? normalized.toLowerCase() : normalized.replace(/^http:/, 'https:');
  return address.normalized === normalized || address.normalized === variant;
}

/** Besides the addresses in `word`, returns its parts as a cell of CSV or a table, or as Markdown code or emphasis. */
function listCandidates(word: string): string[] {
  const found = findAddressesInText(word, true).map(({ raw }) => raw);
  return [word, ...found, ...[word, ...word.split(/[,|`*]/)].map(trimPunctuation)];
}

/** A text that is decoded on its first search. */
export class SourceText {
  readonly text: string;
  /** The text between quotes, tags and line breaks, with and without its HTML entities decoded. */
  #fragments: { text: string; lowerCase: string }[] | undefined;

  constructor(text: string) {
    this.text = text;
  }

  /** Returns false if `budget` runs out first. */
  hasAddress(address: Address, budget: WorkBudget): boolean {
    if (!budget.trySpend(this.#fragments ? getScanCost(this.text) : 2 * this.text.length)) return false;
    const fragments = (this.#fragments ??= this.#splitFragments());
    const canParse = (text: string): boolean => budget.trySpend(getParseCost(text));
    if (address.type === 'phone')
      return (
        budget.trySpend(this.text.length) &&
        !!this.text.match(PHONE_NUMBER)?.some((number) => normalizePhoneNumber(number) === address.normalized)
      );

    const terms = listSearchTerms(address);
    const hasTerms = (lowerCase: string): boolean => terms.every((term) => lowerCase.includes(term));
    const isInWord = (word: string): boolean =>
      hasTerms(word.toLowerCase()) &&
      canParse(word) &&
      listCandidates(word).some((candidate) => isSameAddress(candidate, address));
    return fragments.some(({ text, lowerCase }) => {
      if (!hasTerms(lowerCase) || !budget.trySpend(text.length)) return false;
      if (text.length <= MAX_SPACED_URL_LENGTH && canParse('') && isSameAddress(text.trim(), address))
        return true;
      return text.split(/\s+/).some(isInWord);
    });
  }

  #splitFragments(): { text: string; lowerCase: string }[] {
    const unescaped = unescapeText(this.text);
    const variants = new Set([unescaped, decodeHTMLAttribute(unescaped)]);
    const fragments = new Set([...variants].flatMap((variant) => variant.split(/["<>\n]/)));
    return [...fragments]
      .filter((text) => /[.:]\S/.test(text))
      .map((text) => ({ text, lowerCase: text.toLowerCase() }));
  }
}
