// The panel that `data-debug` shows to the site's owner. It is in English, like the console.
import { signal, useSignal, type ReadonlySignal } from '@preact/signals';
import { render, type JSX } from 'preact';
import { isObject, type JsonObject } from '../../protocol/json.ts';
import type { PageAbility } from '../../protocol/wire/commands.ts';
import type { Reply } from '../../protocol/wire/replies.ts';
import { proposeCall } from '../abilities/propose.ts';
import type { Registry } from '../abilities/registry.ts';
import { createScopedEffect } from '../platform/effects.ts';
import { onAbort } from '../platform/timeouts.ts';
import type { ServerClient } from '../state/server-client.ts';
import type { Transcript } from '../state/transcript.ts';
import type { TurnTracker } from '../state/turn-tracker.ts';
import styles from './panel.css?inline';

interface DebugPanelDependencies {
  client: ServerClient;
  registry: Registry;
  transcript: Transcript;
  turn: TurnTracker;
  lifetimeSignal: AbortSignal;
}

/** The server's policy decision for one ability, with its reason. */
type AbilityStatus = Reply<'page'>['abilities'][number];

interface AbilityFormProps {
  dependencies: DebugPanelDependencies;
  ability: PageAbility;
  status?: AbilityStatus;
}

interface DebugPanelProps {
  dependencies: DebugPanelDependencies;
  statuses: ReadonlySignal<AbilityStatus[]>;
}

const DECISION_LABELS: Record<string, string> = {
  hidden: 'Not offered',
  auto: 'Offered, runs at once',
  visitor: 'Offered, the visitor confirms',
  staff: 'Offered, staff approve',
};

function parseArguments(form: HTMLFormElement): JsonObject {
  const json = new FormData(form).get('args') as string;
  const args: unknown = JSON.parse(json.trim() || '{}');
  if (!isObject(args)) throw new Error('The arguments must be a JSON object.');
  return args;
}

function AbilityForm({ dependencies, ability, status }: AbilityFormProps): JSX.Element {
  const { registry, transcript, turn } = dependencies;
  const lastRun = useSignal<{ callId?: string; errorMessage?: string }>({});
  const { callId, errorMessage } = lastRun.value;
  const item = transcript.getItem(callId ?? '');
  const call = item?.type === 'call' ? item : undefined;

  async function runAbility(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      const args = parseArguments(event.target as HTMLFormElement);
      const reply = await proposeCall(turn, registry, { tool: ability.name, args, via: 'command' });
      lastRun.value = { callId: reply.call?.id, errorMessage: reply.error?.message };
    } catch (error) {
      lastRun.value = { errorMessage: (error as Error).message };
    }
  }

  const fieldNames = Object.keys(ability.inputSchema?.properties ?? {});
  return (
    <form aria-label={ability.name} onSubmit={runAbility}>
      <code>{ability.name}</code>
      <b class={status?.decision === 'hidden' ? 'refused' : undefined}>
        {status ? DECISION_LABELS[status.decision] : 'Waiting for the server'}
      </b>
      <p>{status?.reason}</p>
      <input
        name="args"
        aria-label="Arguments as JSON"
        placeholder={`{${fieldNames.map((name) => `"${name}": …`).join(', ')}}`}
        autocomplete="off"
      />
      <button>Run</button>
      <output>
        {errorMessage ?? (call && [call.state, call.reason, call.result].filter(Boolean).join(': '))}
      </output>
    </form>
  );
}

function DebugPanel({ dependencies, statuses }: DebugPanelProps): JSX.Element {
  const { client, registry } = dependencies;
  const { abilities, context } = registry.getPage();
  const problem = client.problem.value;
  // Opposite the chat panel.
  const side = registry.site.value.position.endsWith('left') ? 'right' : 'left';
  return (
    <section class={`debug at-${side}`} aria-label="Syncanix debug" lang="en" dir="ltr">
      <details open>
        <summary>Syncanix debug ({abilities.length})</summary>
        {problem && <p class="refused">{`${problem.code}: ${problem.message}`}</p>}
        {!abilities.length && <p>This page has no abilities. Add one with syncanix.registerAction().</p>}
        {abilities.map((ability) => (
          <AbilityForm
            key={ability.name}
            dependencies={dependencies}
            ability={ability}
            status={statuses.value.find(({ name }) => name === ability.name)}
          />
        ))}
        <p>
          Context: <code>{JSON.stringify(context)}</code>
        </p>
      </details>
    </section>
  );
}

/** Renders the panel into `root`, until `lifetimeSignal` aborts. */
export function mountDebugPanel(root: ShadowRoot, dependencies: DebugPanelDependencies): void {
  const { client, registry, transcript, lifetimeSignal } = dependencies;
  const statuses = signal<AbilityStatus[]>([]);

  // The server decides, because only it knows the visitor's claims and the names of the other tools.
  createScopedEffect(lifetimeSignal, () => {
    const body = { conversation: transcript.conversation.value, page: registry.getPage() };
    if (!client.setup.value || !body.conversation) return undefined;
    let isSuperseded = false;
    // `sendCommand` never rejects.
    void client.sendCommand('page', body).then(({ abilities }) => {
      if (abilities && !isSuperseded) statuses.value = abilities;
    });
    return () => {
      isSuperseded = true;
    };
  });

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  const container = root.appendChild(document.createElement('div'));
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  render(<DebugPanel dependencies={dependencies} statuses={statuses} />, container);
  onAbort(lifetimeSignal, () => {
    render(null, container);
    container.remove();
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  });
}
