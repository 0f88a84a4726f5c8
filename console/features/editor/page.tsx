import './editor.css';
import { Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import { api } from '../../api/client.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { DraftForm } from '../../forms/draft-form.tsx';
import { deleteDraft, useDraft } from '../../forms/draft.ts';
import { useResource } from '../../state/resource.ts';
import { navigateTo } from '../../state/router.ts';
import { Button } from '../../ui/button.tsx';
import { KIND_LABELS } from '../../ui/labels.ts';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { InlineCredentialNotice } from '../connections/inline-credentials.tsx';
import { listTypedCredentialFields, shouldMoveOnSave } from '../connections/request-record.ts';
import { ChangeReview } from '../mcp-servers/change-review.tsx';
import { deleteWithCancellationWarning, saveWithCancellationWarning } from '../tools/cancelled-calls.ts';
import { getEditorPath } from '../tools/tool-list.ts';
import { AboutCard } from './about-card.tsx';
import { ApprovalCards } from './approval-cards.tsx';
import { describeSavedField, toApprovalChanges } from './approval-values.ts';
import { toDefinition, toRequestRecord, toToolFormValues } from './form-values.ts';
import { confirmRemovedMapping } from './mapping-fields.tsx';
import { ParametersCard } from './parameters-card.tsx';
import { PolicyCard } from './policy-card.tsx';
import { RequestCard } from './request-card.tsx';
import { confirmSupersededModes } from './superseded-modes.ts';
import { TestCard } from './test-card.tsx';
import { InheritedCard } from '../source-settings/inherited-card.tsx';

function ToolForm({ tool, onSaved }: { tool?: ToolView; onSaved(tool: ToolView): void }): JSX.Element {
  const draft = useDraft(toToolFormValues(tool), {
    storageKey: tool ? getEditorPath(tool.name) : '/tools/new',
    listSecretFields: (values) => listTypedCredentialFields('tools', toRequestRecord(values)),
  });
  const kind = tool?.kind ?? 'http';

  async function saveTool() {
    const changedKeys = draft.changedFields.map((field) => field.split('.')[0]!);
    // The form has already replaced each mode that is too weak for a raised permission, so the displayed ones are sent too.
    if (changedKeys.includes('permission')) changedKeys.push('mode');
    if (changedKeys.includes('permission') && draft.values.modeRules.length) changedKeys.push('modeRules');
    if (changedKeys.includes('request')) changedKeys.push('publicValues');
    const definition = {
      ...toDefinition(draft.values, tool),
      ...toApprovalChanges(draft.values, changedKeys, tool),
    };
    await confirmSupersededModes(draft, tool);
    await confirmRemovedMapping(draft);
    const changes = Object.fromEntries(
      Object.entries(definition).filter(([field]) => changedKeys.includes(field)),
    );
    const moveCredential = (kind === 'http' && shouldMoveOnSave(toRequestRecord(draft.values))) || undefined;
    const path = withQuery(encodePath`/tools/${tool?.name ?? draft.values.name.trim()}`, { moveCredential });
    const savedTool = await (tool
      ? saveWithCancellationWarning<ToolView>('patch', path, { ...changes, version: tool.version })
      : api.put<ToolView>(path, { kind, ...definition, version: 0 }));
    onSaved(savedTool);
    return toToolFormValues(savedTool);
  }

  async function moveStoredCredential(): Promise<void> {
    if (!tool) return;
    const path = withQuery(encodePath`/tools/${tool.name}`, { moveCredential: true });
    onSaved(await saveWithCancellationWarning<ToolView>('patch', path, { version: tool.version }));
    showToast('Moved the credential into a new connection.');
  }

  return (
    <DraftForm
      draft={draft}
      onSave={saveTool}
      describeField={(field) => describeSavedField(field, tool)}
      submitLabel={tool ? 'Save' : 'Create tool'}
    >
      {tool?.kind === 'mcp' && <ChangeReview tool={tool} />}
      {tool?.kind === 'mcp' && <InlineCredentialNotice record={tool} />}
      <div class="editor">
        <div class="stack">
          <AboutCard draft={draft} tool={tool} />
          {kind === 'http' && (
            <RequestCard draft={draft} isNew={!tool} onMoveCredential={moveStoredCredential} />
          )}
          {kind === 'http' && <ParametersCard draft={draft} />}
        </div>
        <div class="stack">
          <PolicyCard draft={draft} tool={tool} />
          {tool && <InheritedCard tool={tool} />}
        </div>
      </div>
      <ApprovalCards draft={draft} tool={tool} />
      {kind !== 'ability' && <TestCard draft={draft} tool={tool} />}
    </DraftForm>
  );
}

export const NewToolPage = (): JSX.Element => (
  <Page title="New HTTP tool" backLink={['/tools', 'Tools']}>
    <ToolForm onSaved={({ name }) => navigateTo(getEditorPath(name), { replace: true })} />
  </Page>
);

async function deleteTool({ name, kind }: ToolView, redirectPath: string): Promise<void> {
  const consequence =
    kind === 'ability'
      ? 'Its settings are removed. If a page still registers it, it comes back active, with the defaults. To stop it, switch it off.'
      : 'The assistant can no longer use it.';
  if (
    await deleteWithCancellationWarning({ name, path: encodePath`/tools/${name}`, consequence, redirectPath })
  )
    deleteDraft(getEditorPath(name));
}

export function EditToolPage({ name }: { name: string }): JSX.Element {
  const resource = useResource<ToolView>(encodePath`/tools/${name}`, ['catalog']);
  const tool = resource.data.value;
  const listPath = tool?.kind === 'ability' ? '/tools/abilities' : '/tools';
  return (
    <Page
      title={tool ? getToolLabel(tool) : name}
      description={
        tool &&
        (tool.kind === 'ability'
          ? `Ability ${name}`
          : `${KIND_LABELS[tool.kind]} tool${tool.source ? `, imported from ${tool.source}` : ''}`)
      }
      backLink={[listPath, 'Tools']}
      actions={
        tool && (
          <Button icon={Trash2} onClick={() => deleteTool(tool, listPath)}>
            Delete
          </Button>
        )
      }
    >
      <ResourceView resource={resource}>
        {(loadedTool) => <ToolForm tool={loadedTool} onSaved={resource.set} />}
      </ResourceView>
    </Page>
  );
}
