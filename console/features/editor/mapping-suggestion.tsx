import type { JSX } from 'preact';
import { Button } from '../../ui/button.tsx';
import { formatCount } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { ExactText } from '../../ui/value-view.tsx';

interface MappingSuggestionProps {
  suggestedOutput: string[];
  /** The draft's mapping. */
  output: string[];
  onApply(): void;
}

/** Offers the mapping that an import derived from the response schema. Applying it only edits the draft. */
export function MappingSuggestion({
  suggestedOutput,
  output,
  onApply,
}: MappingSuggestionProps): JSX.Element | null {
  const paths = (
    <details>
      <summary>Suggested mapping: {formatCount(suggestedOutput.length, 'field')}</summary>
      <div class="stack">
        <code class="suggested-paths" tabIndex={0}>
          <ExactText text={suggestedOutput.join(', ')} />
        </code>
        {output.length > 0 && (
          <div class="row">
            <Button onClick={onApply}>Replace the mapping</Button>
          </div>
        )}
      </div>
    </details>
  );
  if (output.length) return new Set(output).symmetricDifference(new Set(suggestedOutput)).size ? paths : null;
  return (
    <Notice actions={<Button onClick={onApply}>Use the suggestion</Button>}>
      The model sees the whole reply. A mapping from the response schema keeps IDs, names, content and paging,
      and leaves out most links, nested details and fields that look secret.
      {paths}
    </Notice>
  );
}
