import { createPostings } from './postings.ts';
import { listBestSlots, MAX_QUERY_TERMS, scoreDocuments } from './scoring.ts';
import type { ExpandedTerm, FieldOptions } from './scoring.ts';
import { createVocabulary, type SimilarTerm } from './vocabulary.ts';

export interface QueryTerm {
  /** From `extractTerms`. */
  term: string;
  /** Defaults to 1. */
  weight?: number;
  /** Other terms that match in its place, for a lower score. */
  synonyms?: readonly string[];
  /**
   * What matches besides the term and its misspellings: inflections and compounds (`forms`, the default), any term
   * that starts with it (`prefix`), or nothing (`exact`).
   */
  matching?: 'forms' | 'prefix' | 'exact';
}

export interface TextQuery<Document, Field extends string> {
  /** The most important first. Only the first 32 that occur in the index are used. */
  terms: readonly QueryTerm[];
  limit: number;
  /** Defaults to all fields. */
  fields?: readonly Field[];
  /** From 0 to 1: multiplies a matching document's score. 0 excludes the document. */
  getWeight?(document: Document): number;
  /** Makes scores comparable with those of a larger index: the number of documents in both. */
  collectionSize?: number;
}

export interface TextHit<Document, Field extends string> {
  document: Document;
  score: number;
  /** Lists the query's terms that matched in `field`, or in any field. */
  listMatchedTerms(field?: Field): QueryTerm[];
}

/** An in-memory keyword index for text in any language. Documents are compared by identity. */
export interface TextIndex<Document, Field extends string> {
  /** Adds or replaces `document`. The terms of each field come from `extractTerms`. */
  add(document: Document, terms: Record<Field, readonly string[]>): void;
  remove(document: Document): void;
  /** Returns the documents that match any term, best first. */
  search(query: TextQuery<Document, Field>): TextHit<Document, Field>[];
}

export interface TextIndexOptions<Document, Field extends string> {
  fields: Record<Field, FieldOptions>;
  /** Orders documents of equal score, so that results don't depend on the order of insertion. */
  compareDocuments(a: Document, b: Document): number;
  /** Bounds the work on untrusted text: beyond this total length of distinct terms, new ones match only exactly. */
  maxVocabularyLength?: number;
}

const SYNONYM_SIMILARITY = 0.6;
/** Applies to the forms of a term that is itself indexed, since they are then more often unrelated words. */
const REDUNDANT_FORM_FACTOR = 0.5;
/** Bounds the vocabulary lookups of one query. */
const MAX_EXPANDED_TERMS = 2 * MAX_QUERY_TERMS;

export function createTextIndex<Document, Field extends string>({
  fields,
  compareDocuments,
  maxVocabularyLength = Infinity,
}: TextIndexOptions<Document, Field>): TextIndex<Document, Field> {
  const fieldNames = Object.keys(fields) as Field[];
  const postings = createPostings<Document>(fieldNames.length, createVocabulary(maxVocabularyLength));
  const { vocabulary, documents } = postings;

  function listVariants({ term, synonyms = [], matching = 'forms' }: QueryTerm): SimilarTerm[] {
    const isIndexed = !!postings.getSlots(term);
    const formFactor = isIndexed ? REDUNDANT_FORM_FACTOR : 1;
    const variants: SimilarTerm[] = [
      [term, 1],
      ...synonyms.map((synonym): SimilarTerm => [synonym, SYNONYM_SIMILARITY]),
      ...(matching === 'prefix' ? vocabulary.listCompletions(term) : []),
      ...(matching === 'forms' ? vocabulary.listForms(term) : []).map(([form, similarity]): SimilarTerm => [
        form,
        formFactor * similarity,
      ]),
      ...(matching === 'forms' && isIndexed ? [] : vocabulary.listCorrections(term)),
    ];
    return variants.filter(([variant]) => postings.getSlots(variant));
  }

  function expandTerms(terms: readonly QueryTerm[]): (ExpandedTerm & { queryTerm: QueryTerm })[] {
    return Iterator.from(terms)
      .take(MAX_EXPANDED_TERMS)
      .map((queryTerm) => ({ queryTerm, weight: queryTerm.weight ?? 1, variants: listVariants(queryTerm) }))
      .filter(({ variants }) => variants.length)
      .take(MAX_QUERY_TERMS)
      .toArray();
  }

  return {
    add: (document, terms) =>
      postings.add(
        document,
        fieldNames.map((name) => terms[name]),
      ),
    remove: postings.remove,

    search({ terms, limit, fields: searchedFields = fieldNames, getWeight, collectionSize = 0 }) {
      if (!postings.documentCount) return [];
      const expandedTerms = expandTerms(terms);
      const { bySlot: scores, termMasks } = scoreDocuments(
        postings,
        fieldNames.map((name) => (searchedFields.includes(name) ? fields[name] : undefined)),
        expandedTerms,
        Math.max(collectionSize, postings.documentCount),
      );

      function listMatchedTerms(slot: number, field?: Field): QueryTerm[] {
        const mask = field
          ? termMasks[fieldNames.indexOf(field)]![slot]!
          : termMasks.reduce((union, masks) => union | masks[slot]!, 0);
        return expandedTerms.filter((_, index) => mask & (1 << index)).map(({ queryTerm }) => queryTerm);
      }

      return listBestSlots(
        scores,
        limit,
        (slot) => getWeight?.(documents[slot]!) ?? 1,
        (a, b) => compareDocuments(documents[a]!, documents[b]!),
      ).map((slot) => ({
        document: documents[slot]!,
        score: scores[slot]!,
        listMatchedTerms: (field) => listMatchedTerms(slot, field),
      }));
    },
  };
}
