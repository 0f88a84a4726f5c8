import type { Entry } from '../../conversations/entries.ts';
import { serializeToolSet, type ToolSet } from '../../conversations/tool-set.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import type { SemanticSearch } from '../embeddings/semantic-search.ts';
import type { Provider } from '../providers/clients.ts';
import type { RequestTools } from './built-in-planner.ts';
import { selectTools, type ToolSelectionDependencies } from './select-tools.ts';

export interface RequestToolsDependencies extends ToolSelectionDependencies {
  semanticSearch: SemanticSearch;
}

const measureToolSet = (toolSet: ToolSet | undefined): number =>
  toolSet ? JSON.stringify(serializeToolSet(toolSet)).length : 0;

/** Replaces the conversation's tool set, and charges its growth to the storage limit. */
export function storeToolSet({ turn, cost }: ConversationTransaction, toolSet: ToolSet): void {
  if (toolSet === turn.state.toolSet) return;
  cost.recordUpdate(measureToolSet(toolSet), measureToolSet(turn.state.toolSet));
  turn.setToolSet(toolSet);
}

/** Selects the tools of the conversation's next model request, stores the selection, and charges its cost. */
export async function prepareTools(
  dependencies: RequestToolsDependencies,
  conversation: ConversationTransaction,
  provider: Provider,
  entries: Entry[],
  hasReadableResults = false,
): Promise<RequestTools> {
  const snapshot = await conversation.getSnapshot();
  const { toolSet, isRanked, processedLength, ...requestTools } = selectTools(dependencies, {
    ...conversation.getPolicyContext(),
    snapshot,
    provider,
    entries,
    toolSet: conversation.turn.state.toolSet,
    hasReadableResults,
    beforeRanking: () => dependencies.search.deferUntilIndexed(snapshot),
    rankSemantically: (offeredTools, query) =>
      dependencies.semanticSearch.rankTools(conversation, offeredTools, query),
  });
  if (toolSet) storeToolSet(conversation, toolSet);
  if (isRanked) conversation.recordToolSearch();
  conversation.cost.addProcessedBytes(processedLength);
  return requestTools;
}
