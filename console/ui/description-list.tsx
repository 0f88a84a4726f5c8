import type { ComponentChildren, JSX } from 'preact';

/** A row of values, keyed by label. Falsy values are omitted. */
export const DescriptionList = ({ items }: { items: Record<string, ComponentChildren> }): JSX.Element => (
  <dl class="description-list">
    {Object.entries(items).map(
      ([label, value]) =>
        !!value && (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ),
    )}
  </dl>
);
