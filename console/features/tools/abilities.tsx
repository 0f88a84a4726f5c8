import { useSignal } from '@preact/signals';
import { MousePointerClick, Plus, SearchX } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { encodePath } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { SearchField, TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { PaginationFooter, ResourceView } from '../../ui/resource-view.tsx';
import { Table } from '../../ui/table.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { saveWithCancellationWarning } from './cancelled-calls.ts';
import { PolicyCells, SideEffectBadge, ToolNameCell } from './cells.tsx';
import { ModeField, PermissionField, type ModeChoice, type PermissionChoice } from './policy-fields.tsx';
import { useToolList, type ToolListResource } from './tool-list.ts';

const COLUMNS = [
  'Ability',
  'Side effect',
  'Status',
  'Last seen',
  'When it runs',
  'Active',
  'Require confirmation',
];

export const ABILITY_EXAMPLE = `<script>
  (window.syncanix ||= []).push((syncanix) => {
    syncanix.registerAction({
      name: 'scroll_to_top',
      description: 'Scroll to the top of the page.',
      execute: () => scrollTo(0, 0),
    });
  });
</script>`;

function DeclareAbilityDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { values, bindField } = useDraft({
    name: '',
    description: '',
    permission: '' as PermissionChoice,
    mode: '' as ModeChoice,
  });
  async function declareAbility(): Promise<void> {
    const { name, description, permission, mode } = values;
    const ability = { kind: 'ability', description, permission: permission || null, mode: mode || null };
    await saveWithCancellationWarning('put', encodePath`/tools/${name.trim()}`, { ...ability, version: 0 });
    invalidateTopics('catalog');
  }
  return (
    <FormDialog title="Declare an ability" submitLabel="Declare" onSubmit={declareAbility} onClose={onClose}>
      <p>Its settings are then in force from the moment that a page registers it.</p>
      <TextField
        label="Name"
        hint="As the page passes it to registerAction."
        isCode
        required
        {...bindField('name')}
      />
      <TextField
        label="Note"
        hint="For your team. The model reads the page’s description."
        {...bindField('description')}
      />
      <PermissionField canInheritFromPage {...bindField('permission')} />
      <ModeField permission={values.permission} {...bindField('mode')} />
    </FormDialog>
  );
}

function AbilityRow({
  tool,
  updateTool,
}: {
  tool: ToolView;
  updateTool: ToolListResource['updateTool'];
}): JSX.Element {
  const { seen } = tool;
  const isDeclared = tool.kind === 'ability' && tool.declared;
  return (
    <tr class={tool.enabled ? 'tool-row' : 'tool-row off'}>
      <ToolNameCell tool={tool} />
      <td data-label="Side effect" class="fit">
        <SideEffectBadge sideEffect={tool.sideEffect} />
      </td>
      <td data-label="Status" class="fit">
        <div class="row tight">
          {isDeclared && <Badge tone="accent">Declared</Badge>}
          {seen && <Badge tone="good">Seen</Badge>}
        </div>
      </td>
      <td data-label="Last seen">
        {seen ? <Timestamp value={seen.at} /> : <span class="muted">Not seen yet</span>}
        {seen && (
          <small class="truncated" title={seen.url}>
            <ExactText text={seen.url.replace(/^https?:\/\//, '')} />
          </small>
        )}
      </td>
      <PolicyCells tool={tool} updateTool={updateTool} />
    </tr>
  );
}

export function AbilitiesSection(): JSX.Element {
  const tools = useToolList({ kind: 'ability', q: getQueryParam('q') });
  const isDeclaring = useSignal(false);
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search abilities" {...bindQueryParam('q')} />
        <Button variant="primary" icon={Plus} onClick={() => (isDeclaring.value = true)}>
          Declare an ability
        </Button>
      </div>
      <ResourceView resource={tools}>
        {({ items }) =>
          items.length ? (
            <Table label="Abilities" columns={COLUMNS}>
              {items.map((tool) => (
                <AbilityRow key={tool.name} tool={tool} updateTool={tools.updateTool} />
              ))}
            </Table>
          ) : getQueryParam('q') ? (
            <EmptyState icon={SearchX} title="No ability matches">
              Try fewer words.
            </EmptyState>
          ) : (
            <EmptyState
              icon={MousePointerClick}
              title="No abilities yet"
              actions={<CodeBlock text={ABILITY_EXAMPLE} />}
            >
              An ability is a function of your page. Register one, open the chat there, and it appears here.
            </EmptyState>
          )
        }
      </ResourceView>
      <PaginationFooter list={tools} />
      {isDeclaring.value && <DeclareAbilityDialog onClose={() => (isDeclaring.value = false)} />}
    </>
  );
}
