import { useSignal } from '@preact/signals';
import { PlugZap } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ModelGroup } from '../../../protocol/admin/settings.ts';
import { api } from '../../api/client.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { getKeyDestination, isModelKeyStale } from './form-values.ts';
import type { SettingsSectionProps } from './page.tsx';
import { SecretField } from './secret-field.tsx';

const PROVIDER_LABELS = {
  openai: 'OpenAI',
  anthropic: 'Anthropic',
  google: 'Google',
  compatible: 'An OpenAI-compatible server',
};

const MODEL_CARDS = {
  model: {
    title: 'Model',
    description: 'Without one, visitors pick a tool by name and fill in a form.',
    variable: 'SYNCANIX_MODEL',
    environmentField: 'environmentModel',
    testPath: '/model/test',
    labels: {
      none: 'None: command mode',
      provider: 'Provider',
      name: 'Model name',
      url: 'Base URL',
      key: 'API key',
      test: 'Test the connection',
    },
  },
  fallbackModel: {
    title: 'Fallback model',
    description: 'Answers while the model above is down or rate-limited. It is sent the same conversations.',
    variable: 'SYNCANIX_FALLBACK_MODEL',
    environmentField: 'environmentFallbackModel',
    testPath: '/model/fallback/test',
    labels: {
      none: 'None',
      provider: 'Fallback provider',
      name: 'Fallback model name',
      url: 'Fallback base URL',
      key: 'Fallback API key',
      test: 'Test the fallback',
    },
  },
} as const;

function ConnectionTest({ group, isUnsaved }: { group: ModelGroup; isUnsaved: boolean }): JSX.Element {
  const { testPath, labels } = MODEL_CARDS[group];
  const testResult = useSignal<{ ok: boolean; message: string }>();
  async function testConnection(): Promise<void> {
    testResult.value = undefined;
    testResult.value = await api.post(testPath);
  }
  return (
    <>
      <div class="row">
        <Button icon={PlugZap} disabled={isUnsaved} onClick={testConnection}>
          {labels.test}
        </Button>
        <small>{isUnsaved ? 'Save first.' : 'Holds a short conversation with one tool call.'}</small>
      </div>
      {testResult.value && (
        <Notice tone={testResult.value.ok ? 'good' : 'danger'} role="alert">
          {testResult.value.message}
        </Notice>
      )}
    </>
  );
}

function ModelCard({ group, ...props }: SettingsSectionProps & { group: ModelGroup }): JSX.Element {
  const { draft, settings } = props;
  const { title, description, variable, environmentField, labels } = MODEL_CARDS[group];
  const nameField = `${group}.name` as const;
  const urlField = `${group}.url` as const;
  const keyField = `${group}Key` as const;
  const isSetByEnvironment = !!settings[environmentField];
  const [provider = '', ...modelNameParts] = (settings[environmentField] ?? draft.values[nameField]).split(
    ':',
  );
  const setProvider = (nextProvider: string) =>
    draft.setValues({
      [nameField]: nextProvider && `${nextProvider}:`,
      [urlField]: '',
      [keyField]: draft.savedValues[keyField],
    });

  /** A typed key follows the owner's own edit of the URL, so that it does not become stale. */
  function setUrl(url: string): void {
    const key = draft.values[keyField];
    const destination = getKeyDestination({ ...draft.values, [urlField]: url }, group);
    const hasTypedKey = 'text' in key && !isModelKeyStale(draft.values, group);
    draft.setValues({ [urlField]: url, ...(hasTypedKey && { [keyField]: { ...key, destination } }) });
  }

  return (
    <Card title={title} description={description}>
      {isSetByEnvironment && (
        <Notice>
          <code>{variable}</code> is set in the environment, which outranks what is chosen here.
        </Notice>
      )}
      <div class="columns">
        <SelectField
          label={labels.provider}
          options={{ '': labels.none, ...PROVIDER_LABELS }}
          disabled={isSetByEnvironment}
          value={provider}
          onChange={setProvider}
        />
        {provider && (
          <TextField
            label={labels.name}
            name={nameField}
            hint="As the provider writes it."
            isCode
            required
            disabled={isSetByEnvironment}
            value={modelNameParts.join(':')}
            onChange={(name) => draft.setValues({ [nameField]: `${provider}:${name.trim()}` })}
          />
        )}
      </div>
      {provider === 'compatible' && !isSetByEnvironment && (
        <TextField
          label={labels.url}
          hint="One on your own network must be named in SYNCANIX_PRIVATE_HOSTS."
          placeholder="https://models.example.com/v1"
          isCode
          required
          {...draft.bindField(urlField)}
          onChange={setUrl}
        />
      )}
      {provider && (
        <>
          <SecretField
            setting={keyField}
            label={labels.key}
            hint="Stored encrypted, and never shown again. Another provider or host takes it again."
            {...props}
          />
          <ConnectionTest key={settings.version} group={group} isUnsaved={draft.isDirty} />
        </>
      )}
    </Card>
  );
}

export function ModelSettings(props: SettingsSectionProps): JSX.Element {
  const { draft, settings } = props;
  // A fallback does nothing without a model, but stays visible while it is set so that it can be removed.
  const showsFallback = !!(
    settings.environmentModel ||
    draft.values['model.name'] ||
    draft.values['fallbackModel.name']
  );
  return (
    <>
      <ModelCard group="model" {...props} />
      {showsFallback && <ModelCard group="fallbackModel" {...props} />}
    </>
  );
}
