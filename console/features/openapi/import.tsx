import './openapi.css';
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type {
  ImportedApiView,
  ImportProgress,
  ImportResult,
  OpenApiImport,
} from '../../../protocol/admin/openapi.ts';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { DocumentForm } from './document-form.tsx';
import { ImportProgressBar, ImportSummary } from './import-result.tsx';
import { useImports } from './list.tsx';
import { runImport } from './run-import.ts';
import { SelectionForm } from './selection-form.tsx';

function ImportWizard({ existing }: { existing?: ImportedApiView }): JSX.Element {
  const importProgress = useSignal<ImportProgress>();
  const preview = useSignal<{ request: OpenApiImport; dryRun: ImportResult; discardDraft(): void }>();
  const completedImport = useSignal<{ name: string; result: ImportResult }>();

  function runWithProgress(request: OpenApiImport): Promise<ImportResult> {
    importProgress.value = { stage: 'parsing', done: 0, total: 0 };
    return runImport(request, (progress) => (importProgress.value = progress)).finally(
      () => (importProgress.value = undefined),
    );
  }

  async function showPreview(request: OpenApiImport, discardDraft: () => void): Promise<void> {
    preview.value = { request, dryRun: await runWithProgress(request), discardDraft };
    scrollTo(0, 0);
  }

  if (completedImport.value) return <ImportSummary {...completedImport.value} />;
  const progressBar = importProgress.value && <ImportProgressBar progress={importProgress.value} />;
  const currentPreview = preview.value;
  return (
    <>
      {/* It stays mounted, so that Back finds the file that was chosen. */}
      <div hidden={!!currentPreview}>
        <DocumentForm
          existing={existing}
          progressBar={!currentPreview && progressBar}
          onPreview={showPreview}
        />
      </div>
      {currentPreview && (
        <SelectionForm
          request={currentPreview.request}
          dryRun={currentPreview.dryRun}
          progressBar={progressBar}
          sendImport={runWithProgress}
          onImported={(result) => {
            currentPreview.discardDraft();
            completedImport.value = { name: currentPreview.request.name, result };
          }}
          onBack={() => (preview.value = undefined)}
        />
      )}
    </>
  );
}

/** With `name`, re-imports that document. */
export function ImportPage({ name }: { name?: string }): JSX.Element {
  const imports = useImports();
  return (
    <Page
      title={name ? `Import ${name} again` : 'Import OpenAPI'}
      backLink={['/openapi', 'OpenAPI']}
      isNarrow
    >
      <ResourceView resource={imports}>
        {({ items }) => {
          const existing = items.find((importedApi) => importedApi.name === name);
          // A re-import sends only the changed options, so it would recreate a deleted import without its rule.
          if (name && !existing)
            return (
              <Notice tone="danger" role="alert">
                No import is named {name}. It may have been deleted.
              </Notice>
            );
          return <ImportWizard existing={existing} />;
        }}
      </ResourceView>
    </Page>
  );
}
