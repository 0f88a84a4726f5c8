/** Ends a longer `text` with an ellipsis after `maxLength` code units, without splitting a surrogate pair. */
export const truncateText = (text: string, maxLength: number): string =>
  text.length > maxLength ? `${text.slice(0, maxLength).replace(/\p{Cs}$/u, '')}…` : text;
