const MAX_TITLE_CODE_POINTS = 80;

/** Derives a conversation's title from `text`: whitespace collapsed, and truncated between code points. */
export function deriveTitle(text: string): string {
  const prefix = text.slice(0, 2 * MAX_TITLE_CODE_POINTS).replace(/\s+/g, ' ');
  return Array.from(prefix).slice(0, MAX_TITLE_CODE_POINTS).join('');
}
