// Recognizes inflections and compounds by the letters that two terms share, so no text needs a known language.

interface ScriptRules {
  pattern: RegExp;
  /** The length of the substrings by which candidates are looked up. */
  gramLength: number;
  minStemLength: number;
  /** How many letters an inflection can add before the stem, and after it. */
  maxPrefixLength: number;
  maxSuffixLength: number;
}

const DEFAULT_RULES = { gramLength: 3, minStemLength: 4, maxPrefixLength: 0, maxSuffixLength: 3 };
const SCRIPT_RULES: ScriptRules[] = [
  // Articles, prepositions and conjunctions are attached to the next word.
  { ...DEFAULT_RULES, pattern: /^[\p{sc=Hebrew}\p{sc=Arabic}]/u, minStemLength: 3, maxPrefixLength: 3 },
  // Lengths are in letters, of which a syllable has two or three.
  { ...DEFAULT_RULES, pattern: /^\p{sc=Hangul}/u, maxSuffixLength: 8 },
  { ...DEFAULT_RULES, pattern: /^\p{sc=Han}/u, gramLength: 1, minStemLength: 1, maxSuffixLength: 1 },
];

const getRules = (term: string): Omit<ScriptRules, 'pattern'> =>
  SCRIPT_RULES.find(({ pattern }) => pattern.test(term)) ?? DEFAULT_RULES;

/** Lists substrings of `term`, of which each of its forms has at least one. A term with a digit has no other form. */
export function listGrams(term: string): string[] {
  if (/\d/.test(term)) return [];
  const { gramLength } = getRules(term);
  const grams = new Set<string>();
  for (let start = 0; start + gramLength <= term.length; start++)
    grams.add(term.slice(start, start + gramLength));
  return [...grams];
}

/**
 * Returns a similarity from 0 to 1. It is positive if the shorter term, less an inflection, occurs in the longer:
 * "Bestellung" in "Bestellnummer", or "заказы" in "заказов".
 */
export function measureFormSimilarity(term: string, otherTerm: string): number {
  const [shorter, longer] = term.length <= otherTerm.length ? [term, otherTerm] : [otherTerm, term];
  const { minStemLength, maxPrefixLength, maxSuffixLength } = getRules(term);
  // An abbreviation, as "org" is of "organization".
  if (shorter.length === minStemLength - 1 && longer.startsWith(shorter))
    return shorter.length / (2 * longer.length);
  const minLength = Math.max(minStemLength, Math.floor(shorter.length / 2) + 1);
  let stemLength = 0;
  for (let start = 0; start <= maxPrefixLength; start++) {
    const minEnd = Math.max(start + minLength, shorter.length - maxSuffixLength);
    for (let end = shorter.length; end >= minEnd && end - start > stemLength; end--) {
      const offset = longer.indexOf(shorter.slice(start, end));
      // What precedes the stem is an inflection or another word, which rules out "test" in "latest".
      if (offset >= 0 && (offset <= maxPrefixLength || offset >= minStemLength - 1)) stemLength = end - start;
    }
  }
  return (stemLength / shorter.length) * Math.sqrt(stemLength / longer.length);
}
