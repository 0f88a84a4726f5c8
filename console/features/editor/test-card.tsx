import { useSignal } from '@preact/signals';
import { ExternalLink, Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { ArgumentFields } from '../../forms/argument-fields.tsx';
import { createUntypedInput, listArgumentInputs, parseArguments } from '../../forms/arguments.ts';
import { useDraft, type Draft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation, type ConfirmationOptions } from '../../ui/confirmation.tsx';
import { splitLines } from '../../ui/format.ts';
import { isSameJson } from '../../ui/json.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { useSeenOrigins } from '../setup/origins.tsx';
import { getDraftSchema } from './draft-schema.ts';
import type { ToolFormValues } from './form-values.ts';
import { MappingFields, setOutput } from './mapping-fields.tsx';
import { TestOutcome } from './test-outcome.tsx';
import { createTestRunner } from './test-runner.ts';
import { buildTestDefinition, getTestSubject } from './test-subject.ts';

export function TestCard({ draft, tool }: { draft: Draft<ToolFormValues>; tool?: ToolView }): JSX.Element {
  const values = draft.values;
  const subject = useMemo(() => getTestSubject(values, tool), [JSON.stringify(values), tool]);
  const inputs = useMemo(
    () =>
      listArgumentInputs(getDraftSchema(values, tool)).filter(
        ({ name }) => !tool?.inherited?.omittedArguments.includes(name),
      ),
    [subject],
  );
  const claimInputs = subject.claimNames.map((name) => ({ ...createUntypedInput(name), isRequired: true }));
  const testRunner = useMemo(createTestRunner, []);
  useEffect(() => testRunner.cancel, []);
  const siteOrigin = useSeenOrigins().data.value?.items.find(({ allowed }) => allowed)?.origin;
  const { values: testInput, bindField } = useDraft({
    args: {} as Record<string, string>,
    claims: {} as Record<string, string>,
    user: '',
    token: '',
    page: siteOrigin ?? '',
  });
  const errorMessage = useSignal('');
  const mapping = { output: splitLines(values.output), errorOutput: splitLines(values.errorOutput) };
  const testedMapping = useSignal(mapping);
  const suggestedOutput = tool?.kind === 'ability' ? undefined : tool?.suggestedOutput;
  const runsInBrowser = subject.runsOn === 'browser';

  async function runTest(): Promise<void> {
    const writeConfirmation: ConfirmationOptions = {
      title: 'This test may change real data',
      body: `It really sends ${subject.target}, with no confirmation or approval, and it can’t be taken back.`,
      confirmLabel: 'Send the request',
      isDanger: true,
    };
    errorMessage.value = '';
    try {
      if (runsInBrowser && !testInput.page.trim())
        throw new Error('Say which page of your site should run the test.');
      const request = {
        args: parseArguments(inputs, testInput.args),
        tool: buildTestDefinition(values, tool),
        user: (subject.usesUserId && testInput.user) || undefined,
        claims: claimInputs.length ? parseArguments(claimInputs, testInput.claims) : undefined,
        token: (subject.forwardToken && testInput.token) || undefined,
      };
      if (subject.mayWrite && !(await requestConfirmation(writeConfirmation))) return;
      testedMapping.value = mapping;
      await testRunner.start(
        values.name || 'new_tool',
        request,
        runsInBrowser ? testInput.page.trim() : undefined,
      );
    } catch (error) {
      errorMessage.value = (error as Error).message;
    }
  }

  // Enter would otherwise submit the enclosing form, which saves the tool.
  function runOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    (event.currentTarget as Element).querySelector('button')?.click();
  }

  return (
    <Card title="Test" description="Sends a real request with what is above, saved or not.">
      <div class="stack" onKeyDown={runOnEnter}>
        <ArgumentFields inputs={inputs} {...bindField('args')} />
        {claimInputs.length > 0 && (
          <fieldset class="rows">
            <legend>Claims of the visitor’s token</legend>
            <ArgumentFields inputs={claimInputs} {...bindField('claims')} />
            <small>
              {'Each stands for {{user.claims.NAME}}. Put a number in quotes to send it as text.'}
            </small>
          </fieldset>
        )}
        <div class="inputs">
          {subject.usesUserId && (
            <TextField label="Visitor’s ID" hint="Stands for {{user.id}}." isCode {...bindField('user')} />
          )}
          {subject.forwardToken && (
            <TextField
              label="Visitor’s token"
              hint="A JWT from your site."
              type="password"
              {...bindField('token')}
            />
          )}
          {runsInBrowser && (
            <TextField
              label="Page to run it on"
              hint="A page of your site with the script tag."
              placeholder="https://shop.example.com"
              {...bindField('page')}
            />
          )}
        </div>
        <div class="row">
          <Button icon={Play} onClick={runTest}>
            Run test
          </Button>
        </div>
      </div>
      {testRunner.browserTestUrl.value && (
        <Notice
          role="status"
          actions={
            <>
              <Button onClick={testRunner.cancel}>Cancel</Button>
              <a
                class="button primary"
                href={testRunner.browserTestUrl.value}
                target="_blank"
                rel="noopener"
                referrerpolicy="origin"
              >
                <ExternalLink /> Run it on the site
              </a>
            </>
          }
        >
          This tool runs in the browser, with your own cookies for the site. The result comes back here.
        </Notice>
      )}
      {errorMessage.value && (
        <Notice tone="danger" role="alert">
          {errorMessage.value}
        </Notice>
      )}
      {testRunner.result.value && (
        <TestOutcome
          result={testRunner.result.value}
          isMcp={tool?.kind === 'mcp'}
          mapping={mapping}
          schemaPaths={suggestedOutput}
          isRemapped={!isSameJson(mapping, testedMapping.value)}
          onOutputChange={(paths) => setOutput(draft, paths.join('\n'))}
          onErrorOutputChange={(paths) => draft.setValues({ errorOutput: paths.join('\n') })}
        />
      )}
      <MappingFields draft={draft} suggestedOutput={suggestedOutput} />
    </Card>
  );
}
