import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { List } from '../../../protocol/admin/lists.ts';
import type { Explanation, ToolView } from '../../../protocol/admin/tools.ts';
import type { ErrorIssue } from '../../../protocol/errors.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode, listIssues } from '../../api/errors.ts';
import { SearchField } from '../../forms/fields.tsx';
import { useFullList, useLoader } from '../../state/resource.ts';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { formatNumber } from '../../ui/format.ts';
import { MODE_LABELS } from '../../ui/labels.ts';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { listPolicyNotes } from '../tools/policy-summary.ts';
import { describeModeRule } from './describe-call-policy.ts';
import { describeRule } from './describe-rule.ts';
import { getRulePath } from './list.tsx';

const INITIAL_ROW_COUNT = 50;

/** `tool` is undefined until the list of tools has loaded. */
type ExplanationRow = Explanation & { tool?: ToolView };

export function DecisionBadge({ decision }: Pick<Explanation, 'decision'>): JSX.Element {
  if (decision === 'hidden') return <Badge>Hidden</Badge>;
  return decision === 'never' ? (
    <Badge tone="danger">Denied</Badge>
  ) : (
    <Badge tone="good">{MODE_LABELS[decision]}</Badge>
  );
}

export function DecidingRule({
  tool,
  ruleIndex,
}: Pick<ExplanationRow, 'tool' | 'ruleIndex'>): JSX.Element | null {
  if (ruleIndex === null) return null;
  const modeRule = tool?.modeRules?.[ruleIndex];
  return modeRule ? (
    <small>
      Rule {ruleIndex + 1}: {describeModeRule(modeRule)}
    </small>
  ) : null;
}

function DecisionReason({ decision, reason, message, ruleIndex, tool }: ExplanationRow): JSX.Element {
  const rule = tool?.rule;
  const ruleDescription = rule && <small>The rule: {describeRule(rule)}</small>;
  if (decision === 'hidden')
    return (
      <>
        {message} {(reason === 'rule' || reason === 'rule_unknown') && ruleDescription}
      </>
    );
  return (
    <>
      {rule !== undefined && (rule ? 'Its rule matches this visitor.' : 'It has no availability rule.')}{' '}
      {reason !== 'permission' && message} {ruleDescription}
      <DecidingRule tool={tool} ruleIndex={ruleIndex} />
    </>
  );
}

function ExplanationTable({ title, rows }: { title: string; rows: ExplanationRow[] }): JSX.Element {
  const isExpanded = useSignal(false);
  const visibleRows = isExpanded.value ? rows : rows.slice(0, INITIAL_ROW_COUNT);
  return (
    <>
      <h2>
        {title} <Badge>{formatNumber(rows.length)}</Badge>
      </h2>
      {rows.length > 0 && (
        <Table label={title} columns={['Tool', 'Why', 'When it runs']}>
          {visibleRows.map((row) => (
            <tr key={row.name}>
              <th scope="row" class="third">
                <a href={getRulePath(row.name)}>{getToolLabel(row)}</a>
                <br />
                <code>{row.name}</code>
              </th>
              <td>
                <DecisionReason {...row} />
              </td>
              <td class="fit">
                <DecisionBadge decision={row.decision} />
                {row.decision !== 'hidden' &&
                  row.tool &&
                  listPolicyNotes(row.tool).map((note) => <small>{note}</small>)}
              </td>
            </tr>
          ))}
        </Table>
      )}
      {visibleRows.length < rows.length && (
        <Button onClick={() => (isExpanded.value = true)}>Show all {formatNumber(rows.length)}</Button>
      )}
    </>
  );
}

/** An issue of the claims as a whole is a complete sentence, and needs no path. */
const describeIssue = ({ path, message }: ErrorIssue): string =>
  path && path !== 'claims' ? `${path}: ${message}` : message;

export function ToolExplanations({ visitor }: { visitor: object }): JSX.Element {
  const explanations = useLoader(
    JSON.stringify(visitor),
    () => api.post<List<Explanation>>('/explain', visitor),
    ['catalog', 'sightings'],
  );
  const tools = useFullList<ToolView>('/tools?brief=true', ['catalog', 'sightings']).data.value?.items;
  const toolsByName = new Map(tools?.map((tool) => [tool.name, tool]));
  const searchText = getQueryParam('q').trim().toLowerCase();
  const error = explanations.error.value;
  // After an error, the loaded result belongs to the previous visitor, so it is hidden.
  if (error)
    return hasErrorCode(error, 'invalid_request') ? (
      <Notice tone="danger" role="alert">
        {listIssues(error).map(describeIssue).join('; ')}
      </Notice>
    ) : (
      <ErrorNotice error={error} onRetry={explanations.reload} />
    );
  return (
    <ResourceView resource={explanations}>
      {({ items }) => {
        const rows = items
          .map((item) => ({ ...item, tool: toolsByName.get(item.name) }))
          .filter((row) => `${row.name} ${getToolLabel(row)}`.toLowerCase().includes(searchText));
        return (
          <>
            <SearchField label="Search tools" {...bindQueryParam('q')} />
            <ExplanationTable title="Offered" rows={rows.filter(({ decision }) => decision !== 'hidden')} />
            <ExplanationTable title="Hidden" rows={rows.filter(({ decision }) => decision === 'hidden')} />
          </>
        );
      }}
    </ResourceView>
  );
}
