import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import type { ImportedApiView, OpenApiImport } from '../../../protocol/admin/openapi.ts';
import { useDraft } from '../../forms/draft.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { Form } from '../../forms/form.tsx';
import { Card } from '../../ui/page.tsx';
import { InlineCredentialNotice } from '../connections/inline-credentials.tsx';
import { listTypedCredentialFields, listUsedPublicValues } from '../connections/request-record.ts';
import { RouteFields } from '../connections/route-fields.tsx';
import { toRoute, toRouteValues } from '../connections/route-values.ts';
import { FileField, readDocumentFile } from './file-field.tsx';
import { SourceSettingsFields } from '../source-settings/fields.tsx';
import {
  parseSourceSettings,
  toSourceSettingValues,
  toUnvalidatedSettings,
} from '../source-settings/values.ts';

const SOURCE_LABELS = { url: 'A URL', file: 'A file', text: 'Pasted text' };

interface DocumentFormProps {
  /** The import to repeat. Without it, the name must be new. */
  existing?: ImportedApiView;
  progressBar: ComponentChildren;
  /** `request` is a dry run. `discardDraft` is to be called once the import is saved. */
  onPreview(request: OpenApiImport, discardDraft: () => void): Promise<void>;
}

/** The first step of an import: its document and its options. */
export function DocumentForm({ existing, progressBar, onPreview }: DocumentFormProps): JSX.Element {
  const savedValues = {
    name: existing?.name ?? '',
    from: existing && !existing.url ? 'file' : 'url',
    url: existing?.url ?? '',
    baseUrl: existing?.baseUrl ?? '',
    publicValues: existing?.publicValues ?? [],
    ...toRouteValues(existing),
    ...toSourceSettingValues(existing),
  };
  const { values, bindField, setValues, changedFields, discard } = useDraft(savedValues, {
    storageKey: `/openapi/${savedValues.name}`,
    listSecretFields: (values) =>
      listTypedCredentialFields('apis', { ...values, ...toUnvalidatedSettings(values) }).map(
        (field) => field.split('.')[0]!,
      ),
    skipUnloadWarning: true,
  });
  // The document can be many megabytes, so it is not stored in the draft.
  const documentText = useSignal('');
  const file = useSignal<File>();
  const record = {
    ...toRoute(values),
    ...toUnvalidatedSettings(values),
    baseUrl: values.baseUrl.trim() || null,
    publicValues: values.publicValues,
  };

  async function requestPreview(): Promise<void> {
    // A sent option overwrites the owner's edits to individual tools, so only changed options are sent.
    const options = Object.entries({
      ...record,
      ...parseSourceSettings(values, existing),
      publicValues: listUsedPublicValues(record),
    }).filter(([name]) => changedFields.some((field) => field === name));
    const source =
      values.from === 'url'
        ? { url: values.url.trim() }
        : { document: values.from === 'file' ? await readDocumentFile(file.value) : documentText.value };
    const request = { name: values.name.trim(), ...source, ...Object.fromEntries(options) };
    await onPreview({ ...request, createOnly: !existing, dryRun: true }, discard);
  }

  return (
    <Form onSubmit={requestPreview} submitLabel="Preview">
      <Card title="The document" description="OpenAPI 3 or Swagger 2, as JSON or YAML.">
        <div class="columns">
          <TextField
            label="Name"
            hint="The names of its tools start with this."
            isCode
            required
            disabled={!!existing}
            {...bindField('name')}
          />
          <SelectField label="Read from" options={SOURCE_LABELS} {...bindField('from')} />
        </div>
        {values.from === 'url' && (
          <TextField
            label="Document URL"
            placeholder="https://api.example.com/openapi.json"
            isCode
            required
            {...bindField('url')}
          />
        )}
        {values.from === 'file' && <FileField onChange={(selectedFile) => (file.value = selectedFile)} />}
        {values.from === 'text' && (
          <TextField
            label="Document"
            rows={6}
            isCode
            required
            value={documentText.value}
            onChange={(text) => (documentText.value = text)}
          />
        )}
      </Card>
      <Card title="Its requests">
        <TextField
          label="Base URL"
          hint="Left empty, the document says. A path, such as /api, means your own site."
          isCode
          {...bindField('baseUrl')}
        />
        <RouteFields values={values} onChange={setValues} />
      </Card>
      <Card title="All of its tools">
        <SourceSettingsFields values={values} onChange={setValues} />
        <InlineCredentialNotice
          record={record}
          onPublicValuesChange={(publicValues) => setValues({ publicValues })}
        />
      </Card>
      {progressBar}
    </Form>
  );
}
