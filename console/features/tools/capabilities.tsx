import { Plus, SearchX, Wrench } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { hasDraft } from '../../forms/draft.ts';
import { SearchField, SelectField, toSelectOptions } from '../../forms/fields.tsx';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { Badge } from '../../ui/badge.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { MODE_LABELS } from '../../ui/labels.ts';
import { PaginationFooter, ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { BulkActionBar } from './bulk-actions.tsx';
import { PolicyCells, SideEffectBadge, ToolNameCell } from './cells.tsx';
import { getEditorPath, useToolList, type ToolListResource } from './tool-list.ts';
import { describeInheritance } from './policy-summary.ts';

const COLUMNS = ['Tool', 'Side effect', 'Source', 'When it runs', 'Enabled', 'Require confirmation'];
const GROUP_SIZE = 25;
const FILTER_PARAMS = ['q', 'kind', 'source', 'sideEffect', 'mode', 'enabled'];

function CapabilityRow({
  tool,
  updateTool,
}: {
  tool: Exclude<ToolView, { kind: 'ability' }>;
  updateTool: ToolListResource['updateTool'];
}): JSX.Element {
  return (
    <tr class={tool.enabled ? 'tool-row' : 'tool-row off'}>
      <ToolNameCell tool={tool}>
        {tool.kind === 'mcp' && tool.change && <Badge tone="warning">Changed: review</Badge>}
        {tool.kind === 'mcp' && tool.removed && <Badge tone="danger">Removed by its server</Badge>}
        {tool.credentialFields.length > 0 &&
          (tool.runsOn === 'browser' ? (
            <Badge tone="danger">Blocked: holds a credential</Badge>
          ) : (
            <Badge>Holds a credential</Badge>
          ))}
        {tool.unusedParameters.length > 0 && <Badge tone="warning">Unused parameter</Badge>}
        {hasDraft(getEditorPath(tool.name)) && <Badge tone="accent">Unsaved changes</Badge>}
      </ToolNameCell>
      <td data-label="Side effect" class="fit">
        <SideEffectBadge sideEffect={tool.sideEffect} />
      </td>
      <td data-label="Source">
        {tool.kind === 'mcp' ? 'MCP' : tool.source ? 'OpenAPI' : 'HTTP'}
        {tool.source && <span class="muted"> · {tool.source}</span>}
        {tool.inherited && <small>{describeInheritance(tool.inherited)}</small>}
      </td>
      <PolicyCells tool={tool} updateTool={updateTool} />
    </tr>
  );
}

/** A list can have thousands of rows. A change renders only its memoized group, and off-screen groups skip layout. */
function RowGroup({
  tools,
  updateTool,
}: {
  tools: ToolView[];
  updateTool: ToolListResource['updateTool'];
}): JSX.Element {
  return useMemo(
    () => (
      <tbody>
        {tools.map(
          (tool) =>
            tool.kind !== 'ability' && <CapabilityRow key={tool.name} tool={tool} updateTool={updateTool} />,
        )}
      </tbody>
    ),
    [tools.map(({ name, version }) => `${name} ${version}`).join()],
  );
}

const splitIntoGroups = (tools: ToolView[]) =>
  Array.from({ length: Math.ceil(tools.length / GROUP_SIZE) }, (_, groupIndex) =>
    tools.slice(groupIndex * GROUP_SIZE, (groupIndex + 1) * GROUP_SIZE),
  );

const FilterToolbar = ({ sources }: { sources: string[] }): JSX.Element => (
  <div class="toolbar">
    <SearchField label="Search tools" {...bindQueryParam('q')} />
    <SelectField
      label="Kind"
      hideLabel
      options={{ '': 'Any kind', http: 'HTTP', mcp: 'MCP' }}
      {...bindQueryParam('kind')}
    />
    <SelectField
      label="Source"
      hideLabel
      options={[['', 'Any source'], ...toSelectOptions(sources)]}
      {...bindQueryParam('source')}
    />
    <SelectField
      label="Side effect"
      hideLabel
      options={{ '': 'Any effect', read: 'Read', write: 'Write', destructive: 'Destructive' }}
      {...bindQueryParam('sideEffect')}
    />
    <SelectField
      label="Mode"
      hideLabel
      options={{ '': 'Any mode', ...MODE_LABELS }}
      {...bindQueryParam('mode')}
    />
    <SelectField
      label="State"
      hideLabel
      options={{ '': 'On or off', true: 'Enabled', false: 'Disabled' }}
      {...bindQueryParam('enabled')}
    />
    <a class="button primary" href="/tools/new">
      <Plus /> New tool
    </a>
  </div>
);

export const ToolSourceLinks = (): JSX.Element => (
  <>
    <a class="button" href="/tools/new">
      Build an HTTP tool
    </a>
    <a class="button" href="/openapi/new">
      Import OpenAPI
    </a>
    <a class="button" href="/mcp-servers">
      Connect an MCP server
    </a>
  </>
);

const NoCapabilities = (): JSX.Element =>
  FILTER_PARAMS.some(getQueryParam) ? (
    <EmptyState
      icon={SearchX}
      title="No tool matches"
      actions={
        <a class="button" href="/tools">
          Clear the filters
        </a>
      }
    >
      Try fewer words, or other filters.
    </EmptyState>
  ) : (
    <EmptyState icon={Wrench} title="No capabilities yet" actions={<ToolSourceLinks />}>
      Capabilities let the assistant call your own systems. What your pages register is under Abilities.
    </EmptyState>
  );

export function CapabilitiesSection(): JSX.Element {
  const query = Object.fromEntries(FILTER_PARAMS.map((name) => [name, getQueryParam(name)]));
  const tools = useToolList({ ...query, kind: query.kind || 'capability' });
  return (
    <>
      <FilterToolbar sources={tools.data.value?.sources ?? []} />
      <ResourceView resource={tools}>
        {(page) =>
          page.items.length ? (
            <div class="capabilities">
              <BulkActionBar page={page} reload={tools.reload} />
              <Table label="Capabilities" columns={COLUMNS} hasGroups>
                {splitIntoGroups(page.items).map((group) => (
                  <RowGroup tools={group} updateTool={tools.updateTool} />
                ))}
              </Table>
            </div>
          ) : (
            <NoCapabilities />
          )
        }
      </ResourceView>
      <PaginationFooter list={tools} />
    </>
  );
}
