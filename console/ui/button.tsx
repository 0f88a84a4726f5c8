import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useAsyncAction } from './use-async-action.ts';

interface ButtonProps {
  onClick(): unknown;
  variant?: 'primary' | 'danger' | 'quiet' | 'icon';
  icon?: LucideIcon;
  /** The accessible name, where the text alone does not identify the row. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

/** Ignores clicks while `onClick` is pending, and shows its failure as a toast. */
export function Button({
  onClick,
  variant,
  icon: Icon,
  label,
  disabled,
  children,
}: ButtonProps): JSX.Element {
  const clickAction = useAsyncAction(onClick);
  return (
    <button
      type="button"
      class={`button ${variant ?? ''}`}
      aria-label={label}
      title={variant === 'icon' ? label : undefined}
      aria-busy={clickAction.isBusy}
      disabled={disabled}
      onClick={clickAction.run}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export const IconButton = (props: ButtonProps & { label: string; icon: LucideIcon }): JSX.Element => (
  <Button variant="icon" {...props} />
);
