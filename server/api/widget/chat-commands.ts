// The widget's commands for messages, turns, pages, history and sign-out.
import type { RuleInput } from '../../../protocol/rules.ts';
import type { Page, PageAbility } from '../../../protocol/wire/commands.ts';
import type { Reply } from '../../../protocol/wire/replies.ts';
import type { CommandMode } from '../../assistant/command-mode/command-mode.ts';
import type { ModelRegistry } from '../../assistant/providers/models.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Ledger } from '../../conversations/ledger/ledger.ts';
import { parseConversationState } from '../../conversations/conversation-state.ts';
import type { Conversations } from '../../conversations/conversations.ts';
import type { Entry } from '../../conversations/entries.ts';
import { parseEntryRow, selectEntries } from '../../conversations/stored-entry.ts';
import type { ConversationTransaction } from '../../conversations/transaction.ts';
import {
  findOwnConversation,
  getLoadPoints,
  listRowsBefore,
  loadItems,
  MAX_INTEGER_COLUMN,
  sumBytes,
} from '../../conversations/transcript.ts';
import { revokeVisitor, type Caller } from '../../conversations/visitors/visitors.ts';
import type { Store } from '../../platform/database/store.ts';
import { getToolSearchPoints, type Pacer } from '../../platform/limits/pacer.ts';
import type { GetRequester } from '../../platform/limits/requesters.ts';
import { explainTool } from '../../features/tool-management/explain-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import type { CommandHandlers } from './command-handlers.ts';
import { deriveTitle } from './title.ts';

export interface ChatCommandDependencies {
  store: Store;
  catalog: Catalog;
  toolResolver: ToolResolver;
  conversations: Conversations;
  ledger: Ledger;
  models: ModelRegistry;
  commandMode: CommandMode;
  pacer: Pacer;
  getRequester: GetRequester;
}

type ChatCommandName = 'send' | 'page' | 'search' | 'stop' | 'retry' | 'history' | 'conversations' | 'reset';

const MAX_LISTED_CONVERSATIONS = 50;
/** How many sequence numbers one `history` reply covers. */
const HISTORY_PAGE_SIZE = 60;

function buildRuleInput({ identity }: Caller, { context }: Page): RuleInput {
  return { claims: identity?.claims ?? null, context };
}

async function hasEntry({ tx, id, lastSeq }: ConversationTransaction, entryId: string): Promise<boolean> {
  if (lastSeq === 0) return false;
  const row = await tx.db
    .selectFrom('entries')
    .select('seq')
    .where('conversation_id', '=', id)
    .where('id', '=', entryId)
    .executeTakeFirst();
  return !!row;
}

/** Returns undefined if the last sequence number belongs to a call, or to a reply that is not stored. */
async function findFinalEntry({ tx, id, lastSeq }: ConversationTransaction): Promise<Entry | undefined> {
  const row = await selectEntries(tx.db, id).where('seq', '=', lastSeq).executeTakeFirst();
  return row && parseEntryRow(row);
}

export function createChatHandlers({
  store,
  catalog,
  toolResolver,
  conversations,
  ledger,
  models,
  commandMode,
  pacer,
  getRequester,
}: ChatCommandDependencies): CommandHandlers<ChatCommandName> {
  /** Returns the policy decision for `ability` and its reason, which the widget's debug panel displays. */
  function explainAbility(ability: PageAbility, visitor: RuleInput): Reply<'page'>['abilities'][number] {
    const { name } = ability;
    const snapshot = catalog.current;
    const tool = toolResolver.resolveAbility(snapshot, ability);
    if (!tool)
      return {
        name,
        decision: 'hidden',
        reason: 'An HTTP or MCP tool has this name. Give the ability another.',
      };
    const { decision, message, dependsOnArguments } = explainTool(snapshot.settings, tool, visitor);
    return {
      name,
      // The ability is offered, so some arguments give it another mode.
      decision: decision === 'never' ? 'visitor' : decision,
      reason: dependsOnArguments ? 'The mode depends on the arguments.' : message,
    };
  }

  return {
    send: ({ conversation: conversationId, id: entryId, text, tab, page }, caller) =>
      conversations.update(conversationId, { caller, create: true }, async (conversation) => {
        if (await hasEntry(conversation, entryId)) return {};
        conversation.setActiveTab(tab, page);
        conversation.setDefaultTitle(deriveTitle(text));
        await conversation.appendEntry({ type: 'visitor', text }, entryId);
        if (models.getActiveModel(await conversation.getSnapshot())) conversation.turn.start();
        else await commandMode.answerMessage(conversation, text);
        return {};
      }),

    async page({ conversation: conversationId, tab, page }, caller) {
      if (await findOwnConversation(store, conversationId, caller.visitorId))
        await conversations.update(conversationId, { caller }, (conversation) =>
          conversation.updatePage(tab, page),
        );
      const visitor = buildRuleInput(caller, page);
      return { abilities: page.abilities.map((ability) => explainAbility(ability, visitor)) };
    },

    async search({ query, page }, caller) {
      if (query)
        await pacer.acquire(getRequester(caller), getToolSearchPoints(JSON.stringify(page.abilities)));
      const snapshot = catalog.current;
      const offeredTools = toolResolver.listOfferedTools(snapshot, page, buildRuleInput(caller, page));
      return { tools: await commandMode.listOffers(snapshot, offeredTools, query, page.context) };
    },

    stop: ({ conversation: conversationId }, caller) =>
      conversations.update(conversationId, { caller }, async (conversation) => {
        await ledger.abandonCalls(
          conversation,
          'stopped',
          (call) => call.via === 'model' && !call.staffApproval,
        );
        conversation.turn.cancelReply();
        if (conversation.turn.state.stopRequested)
          conversation.tx.publish(`conversation:${conversationId}`, { type: 'stop' });
        return {};
      }),

    retry: ({ conversation: conversationId, tab, page }, caller) =>
      conversations.update(conversationId, { caller, startsWork: true }, async (conversation) => {
        const finalEntry = await findFinalEntry(conversation);
        // Only while the failure's notice is last, so that a repeated command has no effect.
        if (finalEntry?.type !== 'notice') return {};
        // After a restore, the request may have been carried out already.
        if (finalEntry.code === 'restored') return {};
        conversation.setActiveTab(tab, page);
        conversation.turn.start();
        return {};
      }),

    async history({ conversation: conversationId, before }, caller) {
      if (!(await findOwnConversation(store, conversationId, caller.visitorId)))
        return { items: [], more: 0 };
      const beforeSeq = Math.min(before, MAX_INTEGER_COLUMN);
      const { rows, more } = await listRowsBefore(store.db, conversationId, beforeSeq, {
        size: HISTORY_PAGE_SIZE,
      });
      await pacer.acquire(getRequester(caller), getLoadPoints(sumBytes(rows)));
      return { items: await loadItems(store.db, conversationId, rows), more };
    },

    async conversations(_command, caller) {
      const rows = await store.db
        .selectFrom('conversations')
        .select(['id', 'updated_at', 'data', 'wake_at'])
        .where('visitor_id', '=', caller.visitorId)
        .orderBy('updated_at', 'desc')
        .limit(MAX_LISTED_CONVERSATIONS)
        .execute();
      return {
        items: rows.map((row) => ({
          id: row.id,
          at: row.updated_at,
          title: parseConversationState(row).title,
        })),
      };
    },

    async reset(_command, caller) {
      await revokeVisitor(store, caller.visitorId);
      const rows = await store.db
        .selectFrom('calls')
        .select('conversation_id')
        .distinct()
        .where('visitor_id', '=', caller.visitorId)
        .where('expires_at', 'is not', null)
        .execute();
      for (const row of rows)
        await conversations.update(row.conversation_id, {}, (conversation) =>
          ledger.abandonCalls(conversation, 'signed_out', () => true),
        );
      return {};
    },
  };
}
