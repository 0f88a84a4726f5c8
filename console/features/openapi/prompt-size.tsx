import type { JSX } from 'preact';
import type { OperationPreview, PromptCost } from '../../../protocol/admin/openapi.ts';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { getPromptSize, type PromptSize } from './selection-plan.ts';

interface PromptSizeProps {
  cost: PromptCost;
  /** The selected operations. */
  operations: OperationPreview[];
}

function describeOutcome({ exceededLimit }: PromptSize, { maxToolCount }: PromptCost): string {
  const selection = 'each request has the best matches that fit the limit, and the model can load the others';
  if (exceededLimit === 'count') return `With more than ${maxToolCount} tools, ${selection}.`;
  return exceededLimit
    ? `Above the limit, descriptions are shortened. If the tools still don’t fit, ${selection}.`
    : 'The model gets every tool as written, in each request.';
}

/** Counts the tools that start off too, since the owner imports them in order to use them. */
export function PromptSizeMeter({ cost, operations }: PromptSizeProps): JSX.Element {
  const { length, exceededLimit } = getPromptSize(cost, operations);
  return (
    <span class={`prompt-meter ${exceededLimit ? 'warning' : 'good'}`}>
      <span class="bar" style={{ '--share': Math.min(length / cost.maxLength, 1) }} />
      <small>
        {formatNumber(length)} of {formatNumber(cost.maxLength)} characters
      </small>
    </span>
  );
}

export function PromptSizeSummary({ cost, operations }: PromptSizeProps): JSX.Element {
  const size = getPromptSize(cost, operations);
  const enabledOperations = operations.filter(({ enabled }) => enabled);
  const disabledCount = operations.length - enabledOperations.length;
  return (
    <section class="inset" aria-label="Prompt size">
      <h3>Prompt size</h3>
      <p>
        <b>{formatNumber(size.length)} characters</b> with every ticked tool on. The{' '}
        <a href="/settings/limits" target="_blank">
          limit
        </a>{' '}
        is {formatNumber(cost.maxLength)}. {describeOutcome(size, cost)}
      </p>
      <small>
        {disabledCount > 0 &&
          `Without the ${formatCount(disabledCount, 'tool')} switched off, it is ${formatNumber(getPromptSize(cost, enabledOperations).length)}. `}
        {cost.baseToolCount > 0 && `It includes your ${formatCount(cost.baseToolCount, 'other tool')}. `}A
        page’s abilities add to it.
      </small>
    </section>
  );
}
