import { omitRepeatedTitle } from '../../../protocol/display/description.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getCallMode, getPermission } from '../../../protocol/policy.ts';
import type { NoticeCode, Offer } from '../../../protocol/wire/events.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Ledger } from '../../conversations/ledger/ledger.ts';
import type { PolicyContext } from '../../conversations/policy-context.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import { generateId } from '../../platform/digest.ts';
import { ApiError } from '../../platform/errors.ts';
import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { extractTerms } from '../../platform/text-search/terms.ts';
import type { ToolSearch } from '../../tools/search/tool-search.ts';
import { getContextArguments } from './context-arguments.ts';
import { getHiddenToolNotice } from './hidden-tools.ts';
import { rankMatches, type Candidate } from './ranking.ts';

/** The assistant without a model: it matches the visitor's words to tools by keyword search. */
export interface CommandMode {
  /** Lists the `offeredTools` that match `text` as it is typed, for the widget's `/` menu. */
  listOffers(
    snapshot: Snapshot,
    offeredTools: ResolvedTool[],
    text: string,
    pageContext: JsonObject,
  ): Promise<Offer[]>;
  /**
   * Answers a message with a proposed call if one tool clearly matches, and otherwise with forms or a notice. Charges
   * the conversation for one tool search.
   */
  answerMessage(conversation: ConversationTransaction, text: string): Promise<void>;
}

export interface CommandModeDependencies {
  toolResolver: ToolResolver;
  search: ToolSearch;
  ledger: Ledger;
}

interface BestMatches {
  /** Offered tools only, best first. */
  choices: Candidate[];
  /** Set if no tool matches, or if a hidden tool matches at least as well as `choices`. */
  notice: NoticeCode | undefined;
  isAmbiguous: boolean;
}

const MAX_SEARCH_MATCHES = 16;
const MAX_LISTED_TOOLS = 30;
const MAX_CHOICES = 5;
/** Candidates within this many points of the best are treated as equally likely. */
const SCORE_MARGIN = 0.45;
/** Longer text is truncated for matching, and never results in a direct call. */
const MAX_QUERY_LENGTH = 500;
export const MAX_LIST_BYTES = 256_000;
/** Lower than MAX_LIST_BYTES, because an answer is stored. */
export const MAX_ANSWER_BYTES = 64_000;

/** Keeps the offers that fit in `maxBytes` of JSON. The first is always kept, so that every tool is reachable. */
function toOffers(
  candidates: (Partial<Candidate> & { tool: ResolvedTool })[],
  pageContext: JsonObject,
  maxBytes: number,
): Offer[] {
  const offers: Offer[] = [];
  let totalBytes = 0;
  for (const { tool, args = {}, unusedWords } of candidates) {
    const { name, title, description, inputSchema } = tool;
    const offer = {
      name,
      title,
      description: omitRepeatedTitle(title, description),
      inputSchema,
      args: { ...getContextArguments(inputSchema, pageContext), ...args },
      ...(unusedWords?.length && { unusedWords }),
    };
    const byteCount = Buffer.byteLength(JSON.stringify(offer));
    if (offers.length && totalBytes + byteCount > maxBytes) continue;
    totalBytes += byteCount;
    offers.push(offer);
  }
  return offers;
}

/** For a query without search terms. Abilities come first. */
function filterByTitle(tools: ResolvedTool[], query: string): ResolvedTool[] {
  const substring = query.trim().toLowerCase();
  return tools
    .filter(({ title }) => title.toLowerCase().includes(substring))
    .sort((a, b) => Number(b.kind === 'ability') - Number(a.kind === 'ability'))
    .slice(0, MAX_LISTED_TOOLS);
}

export function createCommandMode({ toolResolver, search, ledger }: CommandModeDependencies): CommandMode {
  function findBestMatches(snapshot: Snapshot, { page, visitor }: PolicyContext, query: string): BestMatches {
    const offeredTools = toolResolver.listOfferedTools(snapshot, page, visitor);
    const offeredNames = new Set(offeredTools.map(({ name }) => name));
    const hiddenTools = toolResolver.listTools(snapshot, page).filter(({ name }) => !offeredNames.has(name));
    const isOffered = ({ tool }: Candidate): boolean => offeredNames.has(tool.name);
    const matches = [offeredTools, hiddenTools].flatMap((tools) =>
      search.findMatches(snapshot, tools, query, MAX_SEARCH_MATCHES),
    );
    const ranked = rankMatches(matches, query);
    const topCandidates = ranked.filter(({ score }) => score > ranked[0]!.score - SCORE_MARGIN);
    const hiddenMatch = topCandidates.find((candidate) => !isOffered(candidate));
    // Another write tool never substitutes for a hidden tool, unless the visitor named its operation.
    const choices = topCandidates
      .filter(
        (candidate) =>
          isOffered(candidate) && (!hiddenMatch || candidate.isRead || candidate.isOperationNamed),
      )
      .slice(0, MAX_CHOICES);
    const mayMeanHiddenTool = !!hiddenMatch && !choices.some(({ isOperationNamed }) => isOperationNamed);
    let notice: NoticeCode | undefined = choices.length ? undefined : 'no_match';
    if (mayMeanHiddenTool && choices.every(({ score }) => score <= hiddenMatch.score)) {
      const hiddenNotice = getHiddenToolNotice(snapshot.settings, hiddenMatch.tool, visitor);
      // An import disables its deletes, and "show issue 1" matches "Unpin an issue" as well as it does "Get an issue".
      const isUnrequestedDelete =
        choices.length > 0 && getPermission(hiddenMatch.tool) === 'delete' && !hiddenMatch.isOperationNamed;
      if (!isUnrequestedDelete && (hiddenNotice === 'paused' || !hiddenMatch.isWeakMatch))
        notice = hiddenNotice;
    }
    return { choices, notice, isAmbiguous: mayMeanHiddenTool || choices.length > 1 };
  }

  /** Returns false, with nothing proposed, if the visitor must see the form first. */
  async function tryProposeCall(
    conversation: ConversationTransaction,
    context: PolicyContext,
    { tool, args, isRead }: Candidate,
  ): Promise<boolean> {
    // A keyword match can be wrong, so the visitor reviews every write before it runs or goes to staff.
    const { mode } = getCallMode(tool, { ...context.visitor, args });
    if (mode !== 'visitor' && !(mode === 'auto' && isRead)) return false;
    try {
      await ledger.proposeCall(
        conversation,
        {
          id: generateId(),
          tool,
          argsJson: JSON.stringify(args),
          via: 'command',
          tab: conversation.activeTab,
        },
        context,
      );
      return true;
    } catch (error) {
      if (!(error instanceof ApiError) || error.code === 'slow_schema') throw error;
      return false;
    }
  }

  return {
    async listOffers(snapshot, offeredTools, text, pageContext) {
      await search.updateIndex(snapshot);
      const query = text.slice(0, MAX_QUERY_LENGTH);
      const candidates = extractTerms(query).length
        ? rankMatches(search.findMatches(snapshot, offeredTools, query, MAX_SEARCH_MATCHES, true), query)
        : filterByTitle(offeredTools, query).map((tool) => ({ tool }));
      return toOffers(candidates, pageContext, MAX_LIST_BYTES);
    },

    async answerMessage(conversation, text) {
      conversation.recordToolSearch();
      const snapshot = await conversation.getSnapshot();
      if (snapshot.settings.paused) {
        await conversation.appendEntry({ type: 'notice', code: 'paused' });
        return;
      }
      search.deferUntilIndexed(snapshot);
      const context = conversation.getPolicyContext();
      const { choices, notice, isAmbiguous } = findBestMatches(
        snapshot,
        context,
        text.slice(0, MAX_QUERY_LENGTH),
      );
      if (notice) await conversation.appendEntry({ type: 'notice', code: notice });
      const [bestChoice] = choices;
      if (!bestChoice) return;
      const isCertain = bestChoice.isComplete && !isAmbiguous && text.length <= MAX_QUERY_LENGTH;
      if (isCertain && (await tryProposeCall(conversation, context, bestChoice))) return;
      await conversation.appendEntry({
        type: 'offer',
        tools: toOffers(choices, context.visitor.context, MAX_ANSWER_BYTES),
      });
    },
  };
}
