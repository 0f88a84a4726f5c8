import type { JSX } from 'preact';
import { Notice } from '../../ui/notice.tsx';
import { ExactText } from '../../ui/value-view.tsx';

export function CauseNotice({ cause }: { cause?: string | null }): JSX.Element | null {
  if (!cause) return null;
  return (
    <Notice tone="warning">
      <b>Cause, hidden from visitors and the model.</b> <ExactText text={cause} />
    </Notice>
  );
}
