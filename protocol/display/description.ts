/** What may follow a title that is a whole sentence. */
const SENTENCE_END = /^(?:[.!?。！？]+(?:\s+|$)|[ \t]*\n\s*|$)/;

/** Returns `description` without a paragraph's first sentence if it repeats `title`, for showing the two together. */
export function omitRepeatedTitle(title: string, description: string): string {
  const titleText = title.replace(/[.!?]$/, '').toLowerCase();
  const omitFromParagraph = (paragraph: string) => {
    if (!titleText || paragraph.slice(0, titleText.length).toLowerCase() !== titleText) return paragraph;
    const remainder = paragraph.slice(titleText.length);
    return SENTENCE_END.test(remainder) ? remainder.replace(SENTENCE_END, '') : paragraph;
  };
  return description.split('\n\n').map(omitFromParagraph).filter(Boolean).join('\n\n');
}
