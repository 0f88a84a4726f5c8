import type { JsonObject } from '../../protocol/json.ts';
import type { Reply } from '../../protocol/wire/replies.ts';
import type { Result } from '../bridge/contract.ts';
import { generateId } from '../platform/ids.ts';
import type { TurnTracker } from '../state/turn-tracker.ts';
import type { Registry } from './registry.ts';

export interface CallProposal {
  tool: string;
  args: JsonObject;
  via: 'command' | 'agent';
}

/** Proposes a call without the model. It passes the same policy, dialog and ledger as any other call. */
export function proposeCall(
  turn: TurnTracker,
  registry: Registry,
  proposal: CallProposal,
): Promise<Result<Reply<'run'>>> {
  return turn.sendCommand('run', (conversation) => ({
    conversation,
    id: generateId(),
    ...proposal,
    page: registry.getPage(),
  }));
}
