import type { JSX } from 'preact';

/** A decorative icon. `path` is SVG path data in a 20 by 20 view box. */
export const Icon = ({ path }: { path: string }): JSX.Element => (
  <svg viewBox="0 0 20 20" aria-hidden="true">
    <path d={path} />
  </svg>
);

interface IconButtonProps {
  label: string;
  path: string;
  class?: string;
  part?: string;
  onClick(): void;
}

export const IconButton = ({ label, path, ...buttonProps }: IconButtonProps): JSX.Element => (
  <button class="icon" aria-label={label} title={label} {...buttonProps}>
    <Icon path={path} />
  </button>
);
