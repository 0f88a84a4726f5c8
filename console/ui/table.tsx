import type { ComponentChildren, JSX } from 'preact';

interface TableProps {
  label: string;
  columns: string[];
  /** Adds a last column for each row's buttons, whose heading is for screen readers alone. */
  hasActions?: boolean;
  /** `children` are `tbody` elements instead of rows. */
  hasGroups?: boolean;
  children: ComponentChildren;
}

/** On a phone each row becomes a block, and a cell shows its `data-label`. */
export const Table = ({ label, columns, hasActions, hasGroups, children }: TableProps): JSX.Element => (
  <div class="table">
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th scope="col">{column}</th>
          ))}
          {hasActions && (
            <th scope="col">
              <span class="visually-hidden">Actions</span>
            </th>
          )}
        </tr>
      </thead>
      {hasGroups ? children : <tbody>{children}</tbody>}
    </table>
  </div>
);
