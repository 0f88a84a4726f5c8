import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeValue } from '../../../protocol/display/describe-call.ts';
import { ExactText } from '../components/exact-text.tsx';
import { useReaderLocale } from './reader-locale.ts';
import { parseResultParts } from './result-parser.ts';
import { Value } from './value.tsx';

/** Renders a call's result: JSON as labelled values and tables, and anything else as text. */
export function ResultValue({ text }: { text: string }): JSX.Element[] {
  const locale = useReaderLocale();
  const values = useMemo(
    () => parseResultParts(text).map((part) => describeValue(part, { locale })),
    [text, locale],
  );
  // A result that is one text is the reply itself in command mode, so it is not folded.
  return values.map((value) =>
    value.kind === 'text' ? <ExactText text={value.text} /> : <Value value={value} allowsTables />,
  );
}
