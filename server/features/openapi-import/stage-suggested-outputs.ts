import { isDeepStrictEqual } from 'node:util';
import type { Draft } from '../../catalog/draft.ts';
import { iterateCooperatively } from '../../platform/cooperative-iteration.ts';
import type { Conversion } from './convert-document.ts';

/** Stores each operation's `suggestedOutput` with its tool. No call depends on it, so no import reports it as a change. */
export async function stageSuggestedOutputs(
  draft: Draft,
  source: string,
  { outcomes }: Conversion,
): Promise<void> {
  const outcomeByOperation = new Map(outcomes.map((outcome) => [outcome.operation, outcome]));
  const toolRecords = Object.entries(draft.current.apis.get(source)?.tools ?? {});
  for await (const [name, { operation }] of iterateCooperatively(toolRecords)) {
    const outcome = outcomeByOperation.get(operation);
    const tool = draft.current.tools.get(name);
    if (!outcome || !('tool' in outcome) || tool?.kind !== 'http') continue;
    const { suggestedOutput: storedOutput, ...otherFields } = tool;
    const { suggestedOutput } = outcome;
    if (!isDeepStrictEqual(storedOutput, suggestedOutput))
      draft.put('tools', name, { ...otherFields, ...(suggestedOutput && { suggestedOutput }) });
  }
}
