import type { JSX } from 'preact';
import { isExactObject, stringifyExact } from '../../protocol/exact-json.ts';
import { getOwnProperty } from '../../protocol/json.ts';
import { CodeBlock } from './code-block.tsx';
import { formatJson } from './json.ts';
import { ExactText } from './value-view.tsx';

type Difference = [path: string, before: unknown, after: unknown];

/** The innermost fields in which `before` and `after` differ. Arrays are compared whole. */
export function listDifferences(before: unknown, after: unknown, path: string[] = []): Difference[] {
  if (isExactObject(before) && isExactObject(after))
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      listDifferences(getOwnProperty(before, key), getOwnProperty(after, key), [...path, key]),
    );
  return stringifyExact(before) === stringifyExact(after) ? [] : [[path.join('.'), before, after]];
}

const DiffColumn = ({ label, value }: { label: string; value: unknown }): JSX.Element => (
  <div class={label.toLowerCase()}>
    <small>{label}</small>
    <CodeBlock text={value == null ? '(none)' : typeof value === 'string' ? value : formatJson(value)} />
  </div>
);

export const DiffView = ({ before, after }: { before: unknown; after: unknown }): JSX.Element => (
  <>
    {listDifferences(before, after).map(([path, oldValue, newValue]) => (
      <div class="difference">
        {path && (
          <code>
            <ExactText text={path} />
          </code>
        )}
        <div class="columns">
          {(path || oldValue != null) && <DiffColumn label="Before" value={oldValue} />}
          {(path || newValue != null) && <DiffColumn label="After" value={newValue} />}
        </div>
      </div>
    ))}
  </>
);
