import { computed, effect } from '@preact/signals';
import { isOpenState } from '../../../protocol/calls.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { CallItem } from '../../../protocol/wire/events.ts';
import { createScopedEffect } from '../../platform/effects.ts';
import { onAbort } from '../../platform/timeouts.ts';
import type { ServerClient } from '../../state/server-client.ts';
import type { Transcript } from '../../state/transcript.ts';
import type { TurnTracker } from '../../state/turn-tracker.ts';
import { evaluateAbilityPolicy } from '../page-policy.ts';
import { proposeCall } from '../propose.ts';
import type { Registry } from '../registry.ts';
import { parseResultText, type AbortOptions, type ModelContext, type WebMcpTool } from './model-context.ts';

export interface WebMcpDependencies {
  client: ServerClient;
  registry: Registry;
  transcript: Transcript;
  turn: TurnTracker;
  lifetimeSignal: AbortSignal;
}

/** Registers the allowed abilities as tools of the browser's agent. Returns the live set of their names. */
export function exportAbilities(
  modelContext: ModelContext,
  { client, registry, transcript, turn, lifetimeSignal }: WebMcpDependencies,
): ReadonlySet<string> {
  const exportedNames = new Set<string>();
  /** Keyed by the tool's JSON, so that only a changed tool is registered again. */
  const registrations = new Map<string, AbortController>();

  /** Resolves to undefined if the scope ends or another conversation is shown first. */
  async function waitForCallEnd(callId: string, conversation: string): Promise<CallItem | undefined> {
    const { promise, resolve } = Promise.withResolvers<CallItem | undefined>();
    onAbort(lifetimeSignal, () => resolve(undefined));
    const stopWatching = effect(() => {
      const item = transcript.getItem(callId);
      if (transcript.conversation.value !== conversation) resolve(undefined);
      else if (item?.type === 'call' && !isOpenState(item.state)) resolve(item);
    });
    return promise.finally(stopWatching);
  }

  async function runAgentCall(tool: string, args: JsonObject, signal?: AbortSignal): Promise<object> {
    const conversation = transcript.conversation.value;
    const { call, error } = await proposeCall(turn, registry, { tool, args, via: 'agent' });
    // Returned, because the browser hides the message of a thrown error from the agent.
    if (error) return { state: 'failed', result: error.message };

    const withdrawCall = () => client.sendCommand('decide', { call: call.id, answer: 'withdraw' });
    if (signal?.aborted) withdrawCall().catch(console.error);
    signal?.addEventListener('abort', withdrawCall);
    const endedCall = await waitForCallEnd(call.id, conversation);
    signal?.removeEventListener('abort', withdrawCall);
    return {
      state: endedCall?.state ?? 'unknown',
      reason: endedCall?.reason,
      result: parseResultText(endedCall?.result),
      partial: endedCall?.partial,
    };
  }

  function listAllowedTools(): WebMcpTool[] {
    const setup = client.setup.value;
    if (!setup?.assistant.webMcp) return [];
    return registry
      .getPage()
      .abilities.filter(({ name }) => registry.site.value.actions.has(name))
      .filter(({ name }) => evaluateAbilityPolicy(setup.policy, registry, name).decision !== 'hidden')
      .map(({ name, title, description, inputSchema, permission }) => ({
        name,
        title,
        description,
        inputSchema,
        annotations: { readOnlyHint: permission === 'read' },
      }));
  }

  function registerTool(tool: WebMcpTool): AbortController {
    const controller = new AbortController();
    exportedNames.add(tool.name);
    onAbort(controller.signal, () => exportedNames.delete(tool.name));
    const executeTool = (args: JsonObject, options?: AbortOptions) =>
      runAgentCall(tool.name, args ?? {}, options?.signal);
    const signal = AbortSignal.any([lifetimeSignal, controller.signal]);
    // Rejects if the page has its own WebMCP tool of this name, which the agent then uses.
    modelContext.registerTool({ ...tool, execute: executeTool }, { signal }).catch(() => {});
    return controller;
  }

  // A string compares by value, so the effect runs only when the tools change.
  const allowedToolsJson = computed(() => JSON.stringify(listAllowedTools()));
  createScopedEffect(lifetimeSignal, () => {
    const tools: WebMcpTool[] = JSON.parse(allowedToolsJson.value);
    const toolsByJson = new Map(tools.map((tool) => [JSON.stringify(tool), tool]));
    for (const [json, controller] of registrations) {
      if (toolsByJson.has(json)) continue;
      registrations.delete(json);
      controller.abort();
    }
    for (const [json, tool] of toolsByJson) {
      if (!registrations.has(json)) registrations.set(json, registerTool(tool));
    }
  });

  return exportedNames;
}
