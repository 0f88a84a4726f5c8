import { useSignal } from '@preact/signals';
import { Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { encodePath } from '../../api/paths.ts';
import { listArgumentInputs } from '../../forms/arguments.ts';
import type { FieldBinding } from '../../forms/draft.ts';
import { omitFieldErrors } from '../../forms/form-errors.ts';
import { FieldErrorsContext } from '../../forms/form.tsx';
import { useResource } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { getEditorPath } from '../tools/tool-list.ts';
import { ToolPicker } from '../tools/tool-picker.tsx';
import { getToolSchema } from '../tools/tool-schema.ts';
import { PreviewDetails } from './preview-details.tsx';
import { suggestPreview, type PreviewValues } from './preview-values.ts';

interface CallNamesProps {
  /** The names of the arguments of the previewed call. */
  callNames: string[];
}

/** Completes "The read tool …" with the reason why it would not run as a preview, if there is one. */
function findReadProblem(readTool: ToolView | undefined): string | undefined {
  if (!readTool) return 'no longer exists';
  if (!readTool.enabled) return 'is disabled';
  if (readTool.sideEffect !== 'read') return 'has a side effect';
  const canRunAutomatically =
    readTool.effectiveMode === 'auto' || readTool.modeRules?.some(({ mode }) => mode === 'auto');
  return canRunAutomatically && !readTool.maxAuthAgeSeconds ? undefined : 'does not run automatically';
}

function ReadToolFields(props: FieldBinding<PreviewValues> & CallNamesProps): JSX.Element {
  const resource = useResource<ToolView>(encodePath`/tools/${props.value.tool}`, ['catalog']);

  function renderFields(readTool?: ToolView) {
    const problem = findReadProblem(readTool);
    return (
      <div class="stack">
        {problem && (
          <Notice tone="warning" role="status">
            The read tool {problem}, so calls show their arguments without a preview.
          </Notice>
        )}
        <PreviewDetails readTool={readTool} {...props} />
      </div>
    );
  }

  if (hasErrorCode(resource.error.value, 'not_found')) return renderFields();
  return <ResourceView<ToolView> resource={resource}>{renderFields}</ResourceView>;
}

export function PreviewField({
  name,
  value: preview,
  onChange,
  callNames,
}: FieldBinding<PreviewValues | null> & CallNamesProps): JSX.Element {
  const fieldErrors = useContext(FieldErrorsContext);
  const isPicking = useSignal(false);
  const actionsRef = useRef<HTMLDivElement>(null);

  function setPreview(nextPreview: PreviewValues | null): void {
    fieldErrors.value = omitFieldErrors(fieldErrors.value, name);
    onChange(nextPreview);
  }

  function removePreview(): void {
    setPreview(null);
    actionsRef.current?.querySelector('button')?.focus();
  }

  async function selectReadTool({ name: toolName }: ToolView): Promise<void> {
    if (toolName === preview?.tool) return;
    const readTool = await api.get<ToolView>(encodePath`/tools/${toolName}`);
    setPreview(suggestPreview(toolName, listArgumentInputs(getToolSchema(readTool)), callNames));
  }

  return (
    <fieldset class="rows" name={name} tabIndex={-1}>
      <legend>Preview</legend>
      {preview ? (
        <p>
          Reads the record with <a href={getEditorPath(preview.tool)}>{preview.tool}</a>.
        </p>
      ) : (
        <small>Show the record that a call will touch, as a read tool returns it.</small>
      )}
      <div class="row flush" ref={actionsRef}>
        <Button variant="quiet" icon={preview ? undefined : Plus} onClick={() => (isPicking.value = true)}>
          {preview ? 'Change read tool' : 'Add preview'}
        </Button>
        {preview && (
          <Button variant="quiet" onClick={removePreview}>
            Remove preview
          </Button>
        )}
      </div>
      {fieldErrors.value[name] && (
        <small class="field-error" role="alert">
          {fieldErrors.value[name]}
        </small>
      )}
      {preview && (
        <ReadToolFields
          key={preview.tool}
          name={name}
          value={preview}
          onChange={setPreview}
          callNames={callNames}
        />
      )}
      {isPicking.value && (
        <ToolPicker
          title="Choose a read tool"
          query={{ kind: 'capability', sideEffect: 'read' }}
          onSelect={selectReadTool}
          onClose={() => (isPicking.value = false)}
        />
      )}
    </fieldset>
  );
}
