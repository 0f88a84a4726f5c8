import SearchableMap from 'minisearch/SearchableMap';
import { listGrams, measureFormSimilarity } from './word-forms.ts';

/** An indexed term that can stand for a query term. An exact match has a similarity of 1. */
export type SimilarTerm = [term: string, similarity: number];

/** The distinct terms of an index. Each method lists other terms than its argument, most similar first. */
export interface Vocabulary {
  add(term: string): void;
  remove(term: string): void;
  listCompletions(prefix: string): SimilarTerm[];
  /** Lists the terms that differ from `term` by one letter. */
  listCorrections(term: string): SimilarTerm[];
  /** Lists inflections of `term`, compounds that contain it, and its own parts. */
  listForms(term: string): SimilarTerm[];
}

const MIN_CORRECTED_LENGTH = 6;
const CORRECTION_SIMILARITY = 0.45;
const MAX_COMPLETION_SIMILARITY = 0.6;
const MAX_FORM_SIMILARITY = 0.8;
const MAX_FORMS = 8;
/** Bounds the comparisons for one term, whatever the size of the vocabulary. */
const MAX_FORM_CANDIDATES = 400;

const compareBySimilarity = (a: SimilarTerm, b: SimilarTerm): number => b[1] - a[1] || (a[0] < b[0] ? -1 : 1);

const isCorrectionTarget = (term: string): boolean => term.length >= MIN_CORRECTED_LENGTH - 1;

/** Ignores a term that would make the total length of the terms exceed `maxLength`. */
export function createVocabulary(maxLength: number): Vocabulary {
  let totalLength = 0;
  const terms = new Set<string>();
  /** Only long terms, because the tree is slow for the thousands of initial letters that short Chinese words have. */
  const correctionTree = new SearchableMap<true>();
  const termsByGram = new Map<string, string[]>();

  return {
    add(term) {
      if (totalLength + term.length > maxLength) return;
      totalLength += term.length;
      terms.add(term);
      if (isCorrectionTarget(term)) correctionTree.set(term, true);
      for (const gram of listGrams(term)) termsByGram.getOrInsert(gram, []).push(term);
    },

    remove(term) {
      if (!terms.delete(term)) return;
      totalLength -= term.length;
      if (isCorrectionTarget(term)) correctionTree.delete(term);
      for (const gram of listGrams(term)) {
        const gramTerms = termsByGram.get(gram)!;
        gramTerms.splice(gramTerms.indexOf(term), 1);
        if (!gramTerms.length) termsByGram.delete(gram);
      }
    },

    listCompletions: (prefix) =>
      [...terms]
        .filter((term) => term.startsWith(prefix) && term !== prefix)
        .map((term): SimilarTerm => [term, (MAX_COMPLETION_SIMILARITY * prefix.length) / term.length])
        .sort(compareBySimilarity),

    listCorrections(term) {
      if (term.length < MIN_CORRECTED_LENGTH || /\d/.test(term)) return [];
      return [...correctionTree.fuzzyGet(term, 1).keys()]
        .filter((correction) => correction !== term)
        .map((correction): SimilarTerm => [correction, CORRECTION_SIMILARITY])
        .sort(compareBySimilarity);
    },

    listForms(term) {
      const candidates = new Set<string>();
      const rarestFirst = listGrams(term)
        .map((gram) => termsByGram.get(gram) ?? [])
        .sort((a, b) => a.length - b.length);
      for (const gramTerms of rarestFirst)
        for (const candidate of gramTerms.slice(0, MAX_FORM_CANDIDATES - candidates.size))
          candidates.add(candidate);
      candidates.delete(term);
      const forms: SimilarTerm[] = [];
      for (const candidate of candidates) {
        const similarity = measureFormSimilarity(term, candidate);
        if (similarity) forms.push([candidate, MAX_FORM_SIMILARITY * similarity]);
      }
      return forms.sort(compareBySimilarity).slice(0, MAX_FORMS);
    },
  };
}
