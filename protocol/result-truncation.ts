import { MAX_RESULT_LENGTH } from './limits.ts';

export const TRUNCATION_NOTICE = '\n[The result was too long, and was cut here.]';

/** Limits `text` to `MAX_RESULT_LENGTH`. It is idempotent, so the worker and the server both apply it. */
export const truncateResult = (text: string): string =>
  text.length <= MAX_RESULT_LENGTH
    ? text
    : text.slice(0, MAX_RESULT_LENGTH - TRUNCATION_NOTICE.length).replace(/[\ud800-\udbff]$/, '') +
      TRUNCATION_NOTICE;
