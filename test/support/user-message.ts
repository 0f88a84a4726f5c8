/** Returns the visitor's words in a user message, without the blocks that the server puts before them. */
export const getVisitorWords = (content: string): string =>
  content.replace(/^[^]*<\/(?:page_state|automatic_update)>\s*/, '');

/** Returns the parsed `<page_state>` blocks in `text`. */
export const listPageStates = (text: string): any[] =>
  [...text.matchAll(/<page_state>\n(.*)\n<\/page_state>/g)].map(([, json]) => JSON.parse(json!));
