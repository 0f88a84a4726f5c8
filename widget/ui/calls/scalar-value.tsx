import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { isLongText, type DisplayValue } from '../../../protocol/display/display-value.ts';
import { ExactText } from '../components/exact-text.tsx';
import { useUi } from '../context/context.ts';
import { useReaderLocale } from './reader-locale.ts';

/** What a folded text shows: at most 5 lines, and of those 240 code points. */
const getTextStart = (text: string) => /^.{0,240}/su.exec(text.split('\n', 5).join('\n'))![0];

/** Folds a long text. Its button says how long the whole is. */
function FoldedText({ text }: { text: string }): JSX.Element {
  const { t } = useUi();
  const locale = useReaderLocale();
  const [isExpanded, setExpanded] = useState(false);
  if (!isLongText(text)) return <ExactText text={text} />;
  return (
    <span class="long">
      <ExactText text={isExpanded ? text : `${getTextStart(text)}…`} />
      <button
        type="button"
        class="toggle"
        aria-expanded={isExpanded}
        onClick={() => setExpanded(!isExpanded)}
      >
        {isExpanded
          ? t('text_collapse')
          : t('text_expand').replace('{count}', text.length.toLocaleString(locale))}
      </button>
    </span>
  );
}

/** A date, decoded text or binary data, with a button that reveals the exact value. */
function ConvertedValue({ kind, text, raw }: { kind: string; text: string; raw: string }): JSX.Element {
  const { t } = useUi();
  const [isExpanded, setExpanded] = useState(false);
  const isDate = kind === 'date';
  return (
    <>
      {kind === 'decoded' && <FoldedText text={text} />}
      {kind === 'binary' && <bdi>{text}</bdi>}
      <button
        type="button"
        class={isDate ? 'date' : 'toggle'}
        title={t('value_exact')}
        aria-expanded={isExpanded}
        onClick={() => setExpanded(!isExpanded)}
      >
        {isDate ? text : t(kind === 'binary' ? 'value_binary' : 'value_decoded')}
      </button>
      {isExpanded && (
        <small class="note">
          <FoldedText text={raw} />
        </small>
      )}
    </>
  );
}

export function ScalarValue({
  value,
}: {
  value: Exclude<DisplayValue, { kind: 'list' | 'object' }>;
}): JSX.Element {
  const { t } = useUi();
  switch (value.kind) {
    case 'none':
    case 'empty':
      return <i>{t(value.kind)}</i>;
    case 'boolean':
      return <>{t(value.value ? 'yes' : 'no')}</>;
    case 'number':
      return <bdi dir="ltr">{value.text}</bdi>;
    case 'text':
      return <FoldedText text={value.text} />;
    case 'choice':
    case 'name':
      return (
        <>
          <ExactText text={value.text} />{' '}
          <small>
            (<ExactText text={value.raw} />)
          </small>
        </>
      );
    default:
      return <ConvertedValue {...value} />;
  }
}
