import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export const EmptyState = ({ icon: Icon, title, actions, children }: EmptyStateProps): JSX.Element => (
  <div class="empty">
    <Icon />
    <b>{title}</b>
    <p>{children}</p>
    {actions && <div class="row">{actions}</div>}
  </div>
);
