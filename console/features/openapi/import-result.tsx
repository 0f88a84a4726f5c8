import type { JSX } from 'preact';
import type { ImportProgress, ImportResult } from '../../../protocol/admin/openapi.ts';
import { withQuery } from '../../api/paths.ts';
import { Card } from '../../ui/page.tsx';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { SimilarArgumentsNotice } from '../source-settings/similar-arguments.tsx';
import { ChangeLists } from './import-changes.tsx';

const STAGE_LABELS: Record<ImportProgress['stage'], string> = {
  fetching: 'Fetching the document',
  parsing: 'Reading the document',
  converting: 'Converting operations',
  checking: 'Checking tools',
  saving: 'Saving',
};

export const ImportProgressBar = ({
  progress: { stage, done, total },
}: {
  progress: ImportProgress;
}): JSX.Element => (
  <label class="field">
    <span class="muted">
      {STAGE_LABELS[stage]}…{total > 0 && ` ${formatNumber(done)} of ${formatNumber(total)}`}
    </span>
    {total ? <progress key="known" max={total} value={done} /> : <progress />}
  </label>
);

export const SkippedOperations = ({ skipped }: Pick<ImportResult, 'skipped'>): JSX.Element | null =>
  skipped.length ? (
    <details>
      <summary>{formatCount(skipped.length, 'operation')} skipped</summary>
      <div class="stack">
        {skipped.map(({ operation, reason }) => (
          <p>
            <code>
              <ExactText text={operation} />
            </code>
            <small>
              <ExactText text={reason} />
            </small>
          </p>
        ))}
      </div>
    </details>
  ) : null;

export const ImportSummary = ({ name, result }: { name: string; result: ImportResult }): JSX.Element => (
  <Card title="Imported">
    <Notice tone="good" role="status">
      {formatCount(result.added.length, 'tool')} added, {result.changed.length} changed and{' '}
      {result.removed.length} deleted.
    </Notice>
    <SimilarArgumentsNotice kind="http" source={name} />
    <ChangeLists changes={result} />
    <SkippedOperations skipped={result.skipped} />
    <div class="actions">
      <a class="button primary" href={withQuery('/tools', { source: name })}>
        Govern these tools
      </a>
    </div>
  </Card>
);
