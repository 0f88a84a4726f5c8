import type { Prompt } from './provider.ts';

const EXCERPT_CHARACTERS = 120;

export const serializePrompt = ({ blocks }: Prompt): string =>
  blocks.map((block) => JSON.stringify(block)).join('');

export function getCommonPrefixLength(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}

/** Lists each prompt that does not start with the whole of the one before, with the text around the first difference. */
export function listPrefixBreaks(prompts: Prompt[]): { index: number; before: string; after: string }[] {
  const texts = prompts.map(serializePrompt);
  return texts.flatMap((text, index) => {
    const previous = texts[index - 1] ?? '';
    if (text.startsWith(previous)) return [];
    const offset = getCommonPrefixLength(previous, text);
    const range = [Math.max(0, offset - EXCERPT_CHARACTERS), offset + EXCERPT_CHARACTERS];
    return { index, before: previous.slice(...range), after: text.slice(...range) };
  });
}
