import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { List } from '../../../protocol/admin/lists.ts';
import type { Explanation, ToolView } from '../../../protocol/admin/tools.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { encodePath } from '../../api/paths.ts';
import { ArgumentFields } from '../../forms/argument-fields.tsx';
import { listArgumentInputs, parseArguments } from '../../forms/arguments.ts';
import { useDraft } from '../../forms/draft.ts';
import { formatDuration } from '../../forms/duration.ts';
import { JsonField } from '../../forms/json-field.tsx';
import { parseExactObject, parseJsonText, validateObject } from '../../forms/json-text.ts';
import { useLoader, useResource } from '../../state/resource.ts';
import { bindQueryParam } from '../../state/router.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { getEditorPath } from '../tools/tool-list.ts';
import { ToolPicker } from '../tools/tool-picker.tsx';
import { getToolSchema } from '../tools/tool-schema.ts';
import { describeQuota } from './describe-call-policy.ts';
import { DecisionBadge, DecidingRule } from './explanations.tsx';

interface VisitorProps {
  /** The `claims` and `context` of `POST /api/explain`. Undefined while either is invalid. */
  visitor?: object;
}

function CallOutcome({ tool, request }: { tool: ToolView; request: object }): JSX.Element | null {
  const explanations = useLoader(
    // The version is in the key, because `ruleIndex` refers to the rules of one version.
    stringifyExact([request, tool.version]),
    () => api.post<List<Explanation>>('/explain', request),
    ['catalog', 'sightings'],
  );
  const error = explanations.error.value;
  const explanation = explanations.data.value?.items[0];
  // The list of tools already reports invalid claims.
  if (hasErrorCode(error, 'invalid_request')) return null;
  if (error) return <ErrorNotice error={error} onRetry={explanations.reload} />;
  if (!explanation) return null;
  const isDefaultMode = explanation.reason === 'mode' || explanation.reason === 'permission';
  const isOffered = explanation.decision !== 'hidden';
  return (
    <div class="inset" role="status">
      <div>
        <DecisionBadge decision={explanation.decision} />{' '}
        {isDefaultMode && !!tool.modeRules?.length && 'No mode rule matches. '}
        {explanation.message}
        <DecidingRule tool={tool} ruleIndex={explanation.ruleIndex} />
      </div>
      {isOffered && !!tool.maxAuthAgeSeconds && (
        <p>The visitor must have signed in within {formatDuration(tool.maxAuthAgeSeconds, 'second')}.</p>
      )}
      {isOffered && !!tool.quotas?.length && (
        <div>
          Its quotas apply too. This assumes no earlier calls.
          {tool.quotas.map((quota) => (
            <small>{describeQuota(quota)}</small>
          ))}
        </div>
      )}
    </div>
  );
}

function CallFields({ tool, visitor }: { tool: ToolView } & VisitorProps): JSX.Element {
  const { values, bindField } = useDraft(
    { args: {} as Record<string, string>, json: '' },
    { storageKey: `view-as/${tool.name}`, skipUnloadWarning: true },
  );
  const inputs = listArgumentInputs(getToolSchema(tool));
  const args = inputs.length
    ? parseArguments(inputs, values.args)
    : !parseJsonText(values.json, validateObject).error && parseExactObject(values.json);
  return (
    <>
      {inputs.length ? (
        <ArgumentFields inputs={inputs} {...bindField('args')} />
      ) : (
        <JsonField
          label="Arguments"
          placeholder={'{ "amount": 40 }'}
          rows={2}
          validate={validateObject}
          {...bindField('json')}
        />
      )}
      {visitor && args && <CallOutcome tool={tool} request={{ ...visitor, tool: tool.name, args }} />}
    </>
  );
}

function SelectedTool({ name, visitor }: { name: string } & VisitorProps): JSX.Element {
  const resource = useResource<ToolView>(encodePath`/tools/${name}`, ['catalog']);
  return (
    <ResourceView resource={resource}>{(tool) => <CallFields tool={tool} visitor={visitor} />}</ResourceView>
  );
}

/** Explains one call of the tool that the query parameter `tool` names. Nothing is run. */
export function CallExplanation({ visitor }: VisitorProps): JSX.Element {
  const { value: toolName, onChange: setToolName } = bindQueryParam('tool');
  const isPicking = useSignal(false);
  return (
    <Card
      title="One call"
      description={
        toolName ? (
          <>
            Who would approve a call of <a href={getEditorPath(toolName)}>{toolName}</a>. Nothing runs.
          </>
        ) : (
          'Give a tool’s arguments, and see who would approve the call.'
        )
      }
      actions={
        <Button onClick={() => (isPicking.value = true)}>{toolName ? 'Change tool' : 'Choose a tool'}</Button>
      }
    >
      {toolName && <SelectedTool key={toolName} name={toolName} visitor={visitor} />}
      {isPicking.value && (
        <ToolPicker
          title="Choose a tool"
          onSelect={({ name }) => setToolName(name)}
          onClose={() => (isPicking.value = false)}
        />
      )}
    </Card>
  );
}
