import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import type { Tone } from './badge.tsx';
import { Button } from './button.tsx';

const ICONS_BY_TONE = { accent: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  /** Makes it a live region, for a notice that appears in response to an action. */
  role?: 'alert' | 'status';
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone = 'accent', role, actions, children }: NoticeProps): JSX.Element {
  const Icon = ICONS_BY_TONE[tone];
  return (
    <div class={`notice ${tone}`} role={role}>
      <Icon />
      <div>{children}</div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

export const ErrorNotice = ({ error, onRetry }: { error: Error; onRetry(): unknown }): JSX.Element => (
  <Notice tone="danger" role="alert" actions={<Button onClick={onRetry}>Try again</Button>}>
    {error.message}
  </Notice>
);
