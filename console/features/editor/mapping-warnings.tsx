import type { JSX } from 'preact';
import { Notice } from '../../ui/notice.tsx';
import { ExactText } from '../../ui/value-view.tsx';

interface MappingWarningsProps {
  unmatchedPaths: string[];
  hiddenPagingPaths: string[];
}

const PathList = ({ paths }: { paths: string[] }): JSX.Element => (
  <>
    {paths.map((path, index) => (
      <>
        {index > 0 && ', '}
        <code>
          <ExactText text={path} />
        </code>
      </>
    ))}
  </>
);

export const MappingWarnings = ({ unmatchedPaths, hiddenPagingPaths }: MappingWarningsProps): JSX.Element => (
  <>
    {unmatchedPaths.length > 0 && (
      <Notice tone="warning">
        Nothing in this response matches <PathList paths={unmatchedPaths} />. Check the spelling.
      </Notice>
    )}
    {hiddenPagingPaths.length > 0 && (
      <Notice>
        The mapping hides <PathList paths={hiddenPagingPaths} />, so the model may not know that there are
        more pages.
      </Notice>
    )}
  </>
);
