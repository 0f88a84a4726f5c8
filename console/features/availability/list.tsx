import { Eye, Users } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { encodePath } from '../../api/paths.ts';
import { hasDraft } from '../../forms/draft.ts';
import { SearchField } from '../../forms/fields.tsx';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { Badge } from '../../ui/badge.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { KIND_LABELS } from '../../ui/labels.ts';
import { PaginationFooter, ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { ToolNameCell } from '../tools/cells.tsx';
import { hasUnrestrictedCredential } from '../tools/credential-warning.tsx';
import { useToolList } from '../tools/tool-list.ts';
import { describeRule } from './describe-rule.ts';
import { withSignIn } from './rule-form.ts';
import { combineRules } from '../../../protocol/tools/source-settings.ts';

export const getRulePath = (name: string): string => encodePath`/tools/availability/rule/${name}`;

function describeAudience({ rule: ownRule, inherited, needsUser, maxAuthAgeSeconds }: ToolView): string {
  const rule = combineRules(inherited?.rule, ownRule);
  if (maxAuthAgeSeconds) return describeRule(withSignIn(rule, true));
  return rule || !needsUser ? describeRule(rule) : 'Signed in, since it acts as the visitor';
}

export function AvailabilitySection(): JSX.Element {
  const tools = useToolList({ q: getQueryParam('q') });
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search tools" {...bindQueryParam('q')} />
        <a class="button" href="/tools/availability/view-as">
          <Eye /> View as
        </a>
      </div>
      <ResourceView resource={tools}>
        {({ items }) =>
          items.length ? (
            <Table label="Availability" columns={['Tool', 'Kind', 'Offered to']} hasActions>
              {items.map((tool) => (
                <tr key={tool.name} class={tool.enabled ? undefined : 'off'}>
                  <ToolNameCell tool={tool}>{!tool.enabled && <Badge>Off</Badge>}</ToolNameCell>
                  <td data-label="Kind" class="fit">
                    {KIND_LABELS[tool.kind]}
                  </td>
                  <td data-label="Offered to">
                    <div class="row tight">
                      {describeAudience(tool)}
                      {tool.inherited?.rule && <Badge>Rule of {tool.inherited.source}</Badge>}
                      {hasUnrestrictedCredential(tool) && <Badge tone="warning">Lends a credential</Badge>}
                      {hasDraft(getRulePath(tool.name)) && <Badge tone="accent">Unsaved changes</Badge>}
                    </div>
                  </td>
                  <td class="fit">
                    <a
                      class="button quiet"
                      href={getRulePath(tool.name)}
                      aria-label={`Edit rule: ${tool.name}`}
                    >
                      Edit rule
                    </a>
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <EmptyState icon={Users} title={getQueryParam('q') ? 'No tool matches' : 'No tools yet'}>
              {getQueryParam('q')
                ? 'Try fewer words.'
                : 'Add a capability or an ability, and choose here who is offered it.'}
            </EmptyState>
          )
        }
      </ResourceView>
      <PaginationFooter list={tools} />
    </>
  );
}
