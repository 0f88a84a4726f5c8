import './curl.css';
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { suggestConnectionName } from '../../../tool-runtime/credentials/connection.ts';
import { api } from '../../api/client.ts';
import { createFieldError } from '../../api/errors.ts';
import { encodePath } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { CheckboxField, TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { formatList } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { useConnections } from '../connections/route-fields.tsx';
import { ConnectionNameField } from '../connections/secret-fields.tsx';
import { describeNote, isRoutineNote, type CurlNote } from './notes.ts';
import { parseCurl, type ParsedCurl } from './parse.ts';
import { planTool, type CurlPlan } from './plan.ts';
import { ValueFields } from './value-fields.tsx';
import { DEFAULT_CHOICES, describeValue, listRequestValues } from './values.ts';

interface CurlDialogProps {
  initialCommand: string;
  /** `connectionName` is that of the new connection, or empty. */
  onFill(plan: CurlPlan, connectionName: string): void;
  onClose(): void;
}

function tryParseCurl(command: string): { curl?: ParsedCurl; error?: string } {
  try {
    return command.trim() ? { curl: parseCurl(command) } : {};
  } catch (error) {
    return { error: (error as Error).message };
  }
}

function DifferenceNotes({ notes }: { notes: CurlNote[] }): JSX.Element {
  const warnings = notes.filter((note) => !isRoutineNote(note));
  return (
    <>
      {warnings.length > 0 && (
        <Notice tone="warning" role="status">
          <ul class="curl-notes">
            {warnings.map((note) => (
              <li>{describeNote(note)}</li>
            ))}
          </ul>
        </Notice>
      )}
      <small>{notes.filter(isRoutineNote).map(describeNote).join(' ')}</small>
    </>
  );
}

export function CurlDialog({ initialCommand, onFill, onClose }: CurlDialogProps): JSX.Element {
  const command = useSignal(initialCommand);
  const { curl, error } = useMemo(() => tryParseCurl(command.value), [command.value]);
  const values = useMemo(() => (curl ? listRequestValues(curl) : []), [curl]);
  const hasCookie = values.some((value) => value.in === 'header' && /^cookie$/i.test(value.name));
  const storedChoices = useSignal(DEFAULT_CHOICES);
  const choices = { ...storedChoices.value, asVisitor: hasCookie && storedChoices.value.asVisitor };
  const plan = curl && planTool(curl, choices);
  const existingNames = useConnections().data.value?.items.map(({ name }) => name) ?? [];
  const nameDraft = useDraft({ connection: curl ? suggestConnectionName(curl.origin, existingNames) : '' });

  async function applyCommand(): Promise<void> {
    if (!plan) throw createFieldError('command', error ?? 'Paste a command.');
    if (plan.exposedSecrets.length)
      throw new Error(
        `The tool could not keep ${formatList(plan.exposedSecrets.map(describeValue))} secret. Send it in a header if the API allows that, or treat it as a parameter or as fixed text.`,
      );
    const connectionName = plan.connection ? nameDraft.values.connection.trim() : '';
    if (plan.connection) {
      await api.put(encodePath`/connections/${connectionName}`, {
        ...plan.connection,
        origins: [curl.origin],
        version: 0,
      });
      invalidateTopics('catalog');
    }
    onFill(plan, connectionName);
  }

  return (
    <FormDialog
      title="Paste a cURL command"
      submitLabel="Fill in the tool"
      onSubmit={applyCommand}
      onClose={onClose}
    >
      <div class="curl-command">
        <TextField
          label="Command"
          name="command"
          hint="From your API’s docs, from Postman, or “Copy as cURL” in a browser."
          rows={4}
          isCode
          required
          error={error}
          value={command.value}
          onChange={(text) => (command.value = text)}
        />
      </div>
      {plan && <DifferenceNotes notes={plan.notes} />}
      {hasCookie && (
        <CheckboxField
          label="Use each visitor’s own cookies"
          hint="For your own site. The pasted cookie is dropped, and the visitor’s browser sends the request."
          value={choices.asVisitor}
          onChange={(asVisitor) => (storedChoices.value = { ...choices, asVisitor })}
        />
      )}
      <ValueFields
        values={choices.asVisitor ? values.filter((value) => !plan?.removedIds.has(value.id)) : values}
        choices={choices}
        onChange={(nextChoices) => (storedChoices.value = nextChoices)}
      />
      {plan?.connection && (
        <ConnectionNameField
          hint={`It stores the secret encrypted, and sends it only to ${curl?.origin}.`}
          {...nameDraft.bindField('connection')}
        />
      )}
    </FormDialog>
  );
}
