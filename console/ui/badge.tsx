import type { ComponentChildren, JSX } from 'preact';

export type Tone = 'accent' | 'good' | 'warning' | 'danger';

export const Badge = ({ tone, children }: { tone?: Tone; children: ComponentChildren }): JSX.Element => (
  <span class={`badge ${tone ?? ''}`}>{children}</span>
);
