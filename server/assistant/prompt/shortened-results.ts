// The text of a result that trimming shortened. Each function depends only on its arguments, so the text is stable.
import { describeCallOutcome } from '../../conversations/calls/call-reports.ts';
import { describeReadHint, shortenResultModelText } from '../../conversations/calls/call-result.ts';
import type { Call } from '../../conversations/calls/call.ts';

/** No result is shortened to less than this, since the note that replaces it is about as long. */
export const STUB_LENGTH = 300;

const fitsLength = (text: string, maxLength: number): boolean =>
  text.length <= Math.max(maxLength, STUB_LENGTH);

/** Returns `text` if it fits in `maxLength`, and otherwise its start with a note. For 0, it is only the note. */
export function shortenText(text: string, maxLength: number): string {
  if (fitsLength(text, maxLength)) return text;
  const start = text.slice(0, Math.max(0, maxLength - STUB_LENGTH));
  return `${start}[${text.length - start.length} characters of this result are omitted to save space.]`;
}

/** Describes the outcome of an ended call in about `maxLength` characters: whole, with fewer items, or as a stub. */
export function shortenOutcome(call: Call, maxLength: number): string {
  const outcome = describeCallOutcome(call);
  if (fitsLength(outcome, maxLength)) return outcome;
  if (maxLength > 2 * STUB_LENGTH) {
    const result = shortenResultModelText(call, maxLength - STUB_LENGTH);
    const shortOutcome = describeCallOutcome({ ...call, result, resultDetails: undefined });
    if (fitsLength(shortOutcome, maxLength + STUB_LENGTH)) return shortOutcome;
  }
  const readHint = call.result ? ` ${describeReadHint(call)}` : '';
  return `[The call's state is: ${call.state}. Its report is omitted to save space.${readHint}]`;
}
