import { useSignal } from '@preact/signals';
import { ClipboardPaste } from 'lucide-preact';
import type { JSX } from 'preact';
import { HTTP_METHODS, SERIALIZATION_STYLES } from '../../../protocol/tools/http.ts';
import type { Draft } from '../../forms/draft.ts';
import { CheckboxField, SelectField, TextField, toSelectOptions } from '../../forms/fields.tsx';
import { RowListField } from '../../forms/row-list-field.tsx';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/page.tsx';
import { runWithErrorToast } from '../../ui/toasts.tsx';
import { InlineCredentialNotice } from '../connections/inline-credentials.tsx';
import { RouteFields } from '../connections/route-fields.tsx';
import type { CurlDialog } from '../curl/dialog.tsx';
import { toRequestRecord, type ToolFormValues } from './form-values.ts';
import { buildPatchFromCurl } from './from-curl.ts';
import { PairListField } from '../../forms/pair-rows.tsx';

interface RequestCardProps {
  draft: Draft<ToolFormValues>;
  isNew: boolean;
  onMoveCredential(): unknown;
}

export function RequestCard({ draft, isNew, onMoveCredential }: RequestCardProps): JSX.Element {
  const { values, bindField, setValues } = draft;
  const curlDialog = useSignal<{ Dialog: typeof CurlDialog; command: string }>();
  const hasBody = !/^(GET|HEAD)$/.test(values['request.method']) || values['request.body'];

  /** The dialog is loaded on use, because it includes a bash parser. */
  async function openCurlDialog(command: string): Promise<void> {
    const { CurlDialog: Dialog } = await import('../curl/dialog.tsx');
    curlDialog.value = { Dialog, command };
  }

  function handleUrlPaste(event: ClipboardEvent): void {
    const text = event.clipboardData?.getData('text') ?? '';
    if (!/^\W*curl(\.exe)?\s/.test(text)) return;
    event.preventDefault();
    void runWithErrorToast(() => openCurlDialog(text));
  }

  return (
    <Card
      title="Request"
      description="Write a parameter as {name} in the URL and as {{name}} elsewhere. {{user.id}} is the signed-in visitor, and {{user.claims.NAME}} a claim of their token."
      actions={
        <Button icon={ClipboardPaste} onClick={() => openCurlDialog('')}>
          Paste cURL
        </Button>
      }
    >
      <div class="address">
        <SelectField
          label="Method"
          options={toSelectOptions(HTTP_METHODS)}
          {...bindField('request.method')}
        />
        <TextField
          label="URL"
          placeholder="https://api.example.com/orders/{order_id}"
          isCode
          required
          onPaste={handleUrlPaste}
          {...bindField('request.url')}
        />
      </div>
      <div class="columns">
        <PairListField legend="Query" noun="query pair" {...bindField('request.query')} />
        <PairListField legend="Headers" noun="header" {...bindField('request.headers')} />
      </div>
      {hasBody && (
        <TextField
          label="Body"
          hint="JSON, or what a Content-Type header says. Left empty, the other parameters are sent."
          rows={3}
          isCode
          {...bindField('request.body')}
        />
      )}
      <InlineCredentialNotice
        record={toRequestRecord(values)}
        onMove={onMoveCredential}
        onPublicValuesChange={(publicValues) => setValues({ publicValues })}
      />
      <RouteFields values={values} onChange={setValues} />
      <details open={values['request.styles'].length > 0 || undefined}>
        <summary>How lists and objects are written</summary>
        <RowListField
          legend="Styles of query pairs and form fields"
          noun="style"
          emptyRow={{ name: '', value: 'comma' }}
          {...bindField('request.styles')}
        >
          {(bindCell) => (
            <>
              <TextField isCode {...bindCell('name', 'Field')} />
              <SelectField options={toSelectOptions(SERIALIZATION_STYLES)} {...bindCell('value', 'Style')} />
            </>
          )}
        </RowListField>
        <CheckboxField
          label="Send the query and the body as written"
          hint="Keeps their order, spacing and escapes. Arguments are still escaped."
          {...bindField('request.verbatim')}
        />
      </details>
      {curlDialog.value && (
        <curlDialog.value.Dialog
          initialCommand={curlDialog.value.command}
          onFill={(plan, connectionName) =>
            setValues(buildPatchFromCurl(values, plan, connectionName, isNew))
          }
          onClose={() => (curlDialog.value = undefined)}
        />
      )}
    </Card>
  );
}
