import { useSignal } from '@preact/signals';
import { ScrollText } from 'lucide-preact';
import type { JSX } from 'preact';
import type { AuditEntry } from '../../../protocol/admin/audit.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import { formatLabel } from '../../../protocol/tools/names.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { withQuery } from '../../api/paths.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { usePagedList } from '../../state/resource.ts';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { DescriptionList } from '../../ui/description-list.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DiffView, listDifferences } from '../../ui/diff-view.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { formatList } from '../../ui/format.ts';
import { PaginationFooter, ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { AbilityBadge } from './call-sources.tsx';
import { CALL_STATE_LABELS, CallStateBadge, getRejecter } from './call-state.tsx';
import { ActivityCharts } from './chart.tsx';
import { ExportLink } from './export-link.tsx';
import { RecordSummary } from './record.tsx';
import { getCallPath, getCallTitle } from './transcript.tsx';
import { VisitorLink } from './visitor.tsx';

type ChangeEntry = Extract<AuditEntry, { type: 'change' }>;

const FILTER_PARAMS = ['type', 'state', 'tool', 'user', 'visitor', 'actor', 'from', 'to'];
/** Filter labels for the states that have several badges. Each label covers all of them. */
const STATE_OPTION_LABELS: Record<string, string> = {
  awaiting_staff: 'Waits for staff, or on hold',
  ready: 'Approved or ready',
};
const STATE_OPTIONS = Object.entries(CALL_STATE_LABELS).map(
  ([state, [name]]) => [state, STATE_OPTION_LABELS[state] ?? name] as const,
);

const COLLECTION_LABELS: Record<string, string> = {
  apis: 'OpenAPI document',
  mcpServers: 'MCP server',
  team: 'Team member',
};
const getCollectionLabel = (collection: string): string =>
  COLLECTION_LABELS[collection] ?? formatLabel(collection).replace(/s$/, '');

const describeChangedRecord = ({ collection, name }: ChangeEntry): string =>
  collection === 'settings' ? 'Settings' : `${getCollectionLabel(collection)} ${name}`;
function describeChangeType({ before, after }: ChangeEntry): string {
  if (before === null) return 'Added';
  return after === null ? 'Removed' : 'Changed';
}

function ChangeRow({ change }: { change: ChangeEntry }): JSX.Element {
  const isOpen = useSignal(false);
  const closeDialog = () => (isOpen.value = false);
  return (
    <tr>
      <th scope="row">
        <button class="plain" onClick={() => (isOpen.value = true)}>
          <ExactText text={describeChangedRecord(change)} />
        </button>
        <br />
        <code>
          {formatList(
            listDifferences(change.before, change.after).flatMap(([path]) => path || []),
            3,
          )}
        </code>
        {isOpen.value && (
          <Dialog title={describeChangedRecord(change)} isWide onClose={closeDialog}>
            <DescriptionList
              items={{
                [`${describeChangeType(change)} by`]: change.actor,
                When: <Timestamp value={change.at} isAbsolute />,
              }}
            />
            <DiffView {...change} />
            {!listDifferences(change.before, change.after).length && (
              <p class="muted">Only a masked credential changed.</p>
            )}
            <div class="actions">
              <Button onClick={closeDialog}>Close</Button>
            </div>
          </Dialog>
        )}
      </th>
      <td class="fit">
        <Badge>{describeChangeType(change)}</Badge>
      </td>
      <td>{change.actor}</td>
      <td class="fit muted">
        <Timestamp value={change.at} isAbsolute />
      </td>
    </tr>
  );
}

const CallRow = ({ call }: { call: Exclude<AuditEntry, ChangeEntry> }): JSX.Element => (
  <tr>
    <th scope="row">
      <a href={getCallPath(call.id)}>
        <ExactText text={getCallTitle(call)} />
      </a>
      <br />
      <code>{call.tool}</code> {call.kind === 'ability' && <AbilityBadge />}
      {call.previewOf && <Badge>Preview</Badge>}
      <RecordSummary preview={call.preview} />
    </th>
    <td class="fit">
      <CallStateBadge {...call} />
    </td>
    <td>
      <VisitorLink identity={call} />
      {call.user === null && getQueryParam('user').trim() && <small>Before signing in</small>}
      {getRejecter(call) && <small>Rejected by {getRejecter(call)}</small>}
      {call.approvedBy && <small>Approved by {call.approvedBy}</small>}
    </td>
    <td class="fit muted">
      <Timestamp value={call.at} isAbsolute />
    </td>
  </tr>
);

export function AuditLog(): JSX.Element {
  const filter = Object.fromEntries(FILTER_PARAMS.map((name) => [name, getQueryParam(name).trim()]));
  const entries = usePagedList<List<AuditEntry>>(withQuery('/audit', filter), ['calls', 'catalog', 'team']);
  const isFilterRejected =
    hasErrorCode(entries.error.value, 'invalid_request') || hasErrorCode(entries.error.value, 'conflict');
  const isFiltered = Object.values(filter).some(Boolean);
  return (
    <>
      <ActivityCharts />
      <div class="heading">
        <h2>Calls and changes</h2>
        <div class="row">
          {isFiltered && (
            <a class="button quiet" href="/activity">
              Clear the filters
            </a>
          )}
          {Object.entries({ csv: 'CSV', jsonl: 'JSON Lines' }).map(([format, label]) => (
            <ExportLink path={withQuery('/audit/export', { ...filter, format })} label={`Export ${label}`} />
          ))}
        </div>
      </div>
      <div class="filters">
        <SelectField
          label="Show"
          options={{ '': 'Everything', call: 'Calls', change: 'Changes' }}
          {...bindQueryParam('type')}
        />
        <SelectField label="Outcome" options={[['', 'Any'], ...STATE_OPTIONS]} {...bindQueryParam('state')} />
        <TextField label="Tool" placeholder="Function name" {...bindQueryParam('tool')} />
        <TextField label="User" placeholder="User ID" {...bindQueryParam('user')} />
        <TextField label="Visitor" placeholder="Guest’s ID" {...bindQueryParam('visitor')} />
        <TextField label="Team member" placeholder="Email" {...bindQueryParam('actor')} />
        <TextField label="From (UTC)" type="date" {...bindQueryParam('from')} />
        <TextField label="To (UTC)" type="date" {...bindQueryParam('to')} />
      </div>
      <ResourceView resource={entries}>
        {({ items }) =>
          // After a rejected filter, the loaded rows belong to the previous one.
          isFilterRejected ? null : items.length ? (
            <Table label="Audit log" columns={['What', 'Outcome', 'Who', 'When']}>
              {items.map((entry) =>
                entry.type === 'call' ? (
                  <CallRow key={entry.id} call={entry} />
                ) : (
                  <ChangeRow key={entry.id} change={entry} />
                ),
              )}
            </Table>
          ) : (
            <EmptyState
              icon={ScrollText}
              title={isFiltered ? 'No entry matches' : 'Nothing has happened yet'}
            >
              {isFiltered
                ? 'A tool, a user or a team member must be named in full. A guest’s ID goes under Visitor.'
                : 'Open the assistant on your site and ask it for something.'}
            </EmptyState>
          )
        }
      </ResourceView>
      {!isFilterRejected && <PaginationFooter list={entries} />}
    </>
  );
}
