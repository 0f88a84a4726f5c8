// A JSON value as a person reads it. The widget, the console and the MCP confirmation each render this tree.
import { hasHiddenCharacters } from './hidden-text.ts';

/** Every `text`, `raw` and `label` is untrusted, and is rendered through `splitHiddenCharacters`. */
export type DisplayValue =
  | { kind: 'none' | 'empty' }
  | { kind: 'boolean'; value: boolean }
  | { kind: 'number' | 'text'; text: string }
  /** `text` is a choice's title or a record's name. `raw` is displayed beside it. */
  | { kind: 'choice' | 'name'; text: string; raw: string }
  /** `text` is a formatted date, the text that Base64 encodes, or the size of binary data. `raw` stays reachable. */
  | { kind: 'date' | 'decoded' | 'binary'; text: string; raw: string }
  | { kind: 'list'; items: DisplayValue[] }
  | { kind: 'object'; fields: DisplayField[] };

export interface DisplayField {
  /** The property's name, or a preview field's path or label. */
  key: string;
  label: string;
  value: DisplayValue;
  /** The call omits this argument, and `value` is the schema's default. */
  isDefault?: boolean;
  /** The record's current value, which `value` replaces. */
  oldValue?: DisplayValue;
  /** The preview has only a part of the record's value: of `oldValue` if there is one, and otherwise of `value`. */
  isTruncated?: boolean;
}

const MAX_UNFOLDED_LENGTH = 400;
const MAX_UNFOLDED_LINES = 8;

/** Whether `text` is long enough to be folded at first. */
export const isLongText = (text: string): boolean =>
  text.length > MAX_UNFOLDED_LENGTH || text.split('\n').length > MAX_UNFOLDED_LINES;

function hasHiddenText(value: DisplayValue): boolean {
  if (value.kind === 'list') return value.items.some(hasHiddenText);
  if (value.kind === 'object') return hasHiddenFieldText(value.fields);
  return hasHiddenCharacters(value);
}

/** Whether a key, a label or a value in `fields` has a hidden character. Decoded text counts; old values don't. */
export const hasHiddenFieldText = (fields: DisplayField[]): boolean =>
  fields.some(({ key, label, value }) => hasHiddenCharacters([key, label]) || hasHiddenText(value));
