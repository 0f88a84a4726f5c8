import type { Vocabulary } from './vocabulary.ts';

/** An inverted index. A document is identified by its slot, a small integer that is reused after its removal. */
export interface Postings<Document> {
  readonly vocabulary: Vocabulary;
  /** By slot. Undefined for a removed document, whose slot may still occur in `getSlots`. */
  readonly documents: readonly (Document | undefined)[];
  readonly documentCount: number;
  readonly fields: readonly FieldLengths[];
  /** For each field, the slot of each occurrence of `term`. */
  getSlots(term: string): readonly (readonly number[] | undefined)[] | undefined;
  add(document: Document, termsByField: readonly (readonly string[])[]): void;
  remove(document: Document): void;
}

/** The number of terms in one field. */
interface FieldLengths {
  bySlot: number[];
  total: number;
  /** The number of documents in which the field is not empty. */
  documentCount: number;
}

export function createPostings<Document>(fieldCount: number, vocabulary: Vocabulary): Postings<Document> {
  const documents: (Document | undefined)[] = [];
  const slotByDocument = new Map<Document, number>();
  const slotsByTerm = new Map<string, (number[] | undefined)[]>();
  const fields = Array.from({ length: fieldCount }, (): FieldLengths => ({
    bySlot: [],
    total: 0,
    documentCount: 0,
  }));
  const freeSlots: number[] = [];
  let staleSlots: number[] = [];

  function setFieldLength(field: FieldLengths, slot: number, length: number): void {
    const previousLength = field.bySlot[slot] ?? 0;
    field.total += length - previousLength;
    field.documentCount += Math.sign(length) - Math.sign(previousLength);
    field.bySlot[slot] = length;
  }

  /** Reads the whole index, so it runs once for many removals. */
  function purgeStaleSlots(): void {
    for (const [term, slotsByField] of slotsByTerm) {
      for (const [fieldIndex, slots] of slotsByField.entries())
        slotsByField[fieldIndex] = slots?.filter((slot) => documents[slot] !== undefined);
      if (slotsByField.some((slots) => slots?.length)) continue;
      slotsByTerm.delete(term);
      vocabulary.remove(term);
    }
    for (const slot of staleSlots) freeSlots.push(slot);
    staleSlots = [];
  }

  function remove(document: Document): void {
    const slot = slotByDocument.get(document);
    if (slot === undefined) return;
    slotByDocument.delete(document);
    documents[slot] = undefined;
    for (const field of fields) setFieldLength(field, slot, 0);
    staleSlots.push(slot);
    if (staleSlots.length > slotByDocument.size / 2) purgeStaleSlots();
  }

  return {
    vocabulary,
    documents,
    fields,
    get documentCount() {
      return slotByDocument.size;
    },
    getSlots: (term) => slotsByTerm.get(term),
    remove,

    add(document, termsByField) {
      remove(document);
      const slot = freeSlots.pop() ?? documents.length;
      documents[slot] = document;
      slotByDocument.set(document, slot);
      for (const [fieldIndex, terms] of termsByField.entries()) {
        setFieldLength(fields[fieldIndex]!, slot, terms.length);
        for (const term of terms) {
          let slotsByField = slotsByTerm.get(term);
          if (!slotsByField) {
            slotsByField = [];
            slotsByTerm.set(term, slotsByField);
            vocabulary.add(term);
          }
          (slotsByField[fieldIndex] ??= []).push(slot);
        }
      }
    },
  };
}
