import type { JSX } from 'preact';
import type { PartialResult } from '../../../protocol/calls.ts';
import { Notice } from '../../ui/notice.tsx';
import { ExactText } from '../../ui/value-view.tsx';

/** Says what a call's result lacks, and lists the errors that came with it. */
export function PartialResultNotice({ partial }: { partial: PartialResult }): JSX.Element {
  const { isShortened, shownCount = 0, totalCount, errors } = partial;
  const extent = totalCount
    ? `Showing ${shownCount.toLocaleString('en')} of ${totalCount.toLocaleString('en')} items.`
    : 'Only part of the result is shown.';
  return (
    <Notice tone={errors ? 'warning' : 'accent'}>
      {isShortened && <p>{extent}</p>}
      {errors && <b>The API reported errors with this result.</b>}
      {errors?.map((error) => (
        <p>
          <ExactText text={error} />
        </p>
      ))}
    </Notice>
  );
}
