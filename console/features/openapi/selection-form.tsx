import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ImportResult, OpenApiImport } from '../../../protocol/admin/openapi.ts';
import { Checklist } from '../../forms/checklist.tsx';
import { Form } from '../../forms/form.tsx';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatCount } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { describeCancellation } from '../tools/cancelled-calls.ts';
import { ChangeLists, PlannedChanges, summarizeChanges } from './import-changes.tsx';
import { SkippedOperations } from './import-result.tsx';
import { sortOperations, toChecklistItems } from './operation-items.tsx';
import { PairingNotice } from './pairing-notice.tsx';
import { PromptSizeMeter, PromptSizeSummary } from './prompt-size.tsx';
import { hasPlanChanged, planSelection, type ImportChanges } from './selection-plan.ts';

interface SelectionFormProps {
  /** The dry run of the whole document, and its result. */
  request: OpenApiImport;
  dryRun: ImportResult;
  progressBar: ComponentChildren;
  sendImport(request: OpenApiImport): Promise<ImportResult>;
  onImported(result: ImportResult): void;
  onBack(): void;
}

/** Requests a confirmation if `dryRun` deletes a tool, cancels a call or differs from `expected`. Throws on Cancel. */
async function confirmChanges(expected: ImportChanges, dryRun: ImportResult): Promise<void> {
  const { removed, cancelledCalls = 0 } = dryRun;
  const isUnexpected = hasPlanChanged(expected, dryRun);
  if (!removed.length && !cancelledCalls && !isUnexpected) return;
  const isConfirmed = await requestConfirmation({
    title: 'Import with these changes?',
    body: (
      <>
        {isUnexpected && <p>The result differs from the preview. This is what the import will do.</p>}
        <ChangeLists changes={dryRun} />
        {removed.length > 0 && <p>A deleted tool loses its rules and your edits.</p>}
        {cancelledCalls > 0 && <p>{describeCancellation(cancelledCalls)}</p>}
      </>
    ),
    confirmLabel: 'Import',
    isDanger: removed.length > 0 || cancelledCalls > 0,
  });
  if (!isConfirmed) throw new Error('Nothing was imported.');
}

/** The second step of an import: the owner selects operations, and sees the effect of that selection. */
export function SelectionForm(props: SelectionFormProps): JSX.Element {
  const { request, dryRun, progressBar, sendImport, onImported, onBack } = props;
  const isNew = !!request.createOnly;
  const operations = useMemo(() => sortOperations(dryRun.operations ?? []), [dryRun]);
  // On a re-import, operations that are not imported yet start unselected.
  const selection = useSignal(
    operations.flatMap(({ operation, status }) => (isNew || status !== 'added' ? operation : [])),
  );
  const setSelection = (keys: string[]) => (selection.value = keys);
  const selectedKeys = new Set(selection.value);
  const selectedOperations = operations.filter(({ operation }) => selectedKeys.has(operation));
  const changes = planSelection(dryRun, selectedKeys);
  const promptSizeProps = dryRun.promptCost && { cost: dryRun.promptCost, operations: selectedOperations };

  async function importSelection(): Promise<void> {
    const exclude = operations.flatMap(({ operation, status }) =>
      status === 'added' || selectedKeys.has(operation) ? [] : operation,
    );
    const selectedRequest = { ...request, operations: selection.value, exclude };
    // A selection can change how writes are paired with reads, and the catalog may have changed since the preview.
    if (!isNew) await confirmChanges(changes, await sendImport(selectedRequest));
    onImported(await sendImport({ ...selectedRequest, dryRun: false }));
  }

  return (
    <Form
      onSubmit={importSelection}
      submitLabel={
        selectedKeys.size || changes.removed.length
          ? `Import ${formatCount(selectedKeys.size, 'operation')}`
          : undefined
      }
      actions={
        progressBar || (
          <>
            <div class="selection-totals" role="status">
              {summarizeChanges(changes)}
              {promptSizeProps && <PromptSizeMeter {...promptSizeProps} />}
            </div>
            <Button onClick={onBack}>Back</Button>
          </>
        )
      }
      hasStickyFooter
    >
      <Card
        title={<ExactText text={`Preview of ${dryRun.title || request.name}`} />}
        description={`Nothing is saved yet. Requests go to ${dryRun.baseUrl || '/'}`}
      >
        <Checklist
          label="operations"
          items={toChecklistItems(operations, selectedKeys)}
          value={selection.value}
          onChange={setSelection}
        />
        <SkippedOperations skipped={dryRun.skipped} />
        {/* Below the list, so that no row moves when a tick changes their height. */}
        <PairingNotice operations={operations} selection={selection.value} onChange={setSelection} />
        <div class="columns import-effects">
          <PlannedChanges changes={changes} operations={selectedOperations} />
          {promptSizeProps && <PromptSizeSummary {...promptSizeProps} />}
        </div>
      </Card>
    </Form>
  );
}
