import { splitHiddenCharacters } from './hidden-text.ts';

/** Renders `text` on one line, with invisible characters named, so that a value cannot spoof the text around it. */
export const formatSingleLine = (text: string): string =>
  splitHiddenCharacters(text)
    .map((part, index) => (index % 2 ? `[${part}]` : part.replace(/\r?\n/g, '↵')))
    .join('');
