import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';

interface FoldedSectionProps {
  summary: ComponentChildren;
  /** Whether any of its fields has a value. */
  isUsed: boolean;
  className?: string;
  children: ComponentChildren;
}

/** Optional fields, which are collapsed until one is used. Clearing the last of them does not collapse it again. */
export function FoldedSection({ summary, isUsed, className, children }: FoldedSectionProps): JSX.Element {
  const wasUsed = useRef(false);
  wasUsed.current ||= isUsed;
  return (
    <details class={className} open={wasUsed.current}>
      <summary>{summary}</summary>
      <div class="stack">{children}</div>
    </details>
  );
}
