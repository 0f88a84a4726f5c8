import {
  CallTranscriptQuery,
  ConversationList,
  ConversationQuery,
  Transcript,
  TranscriptQuery,
} from '../../../../protocol/admin/conversations.ts';
import {
  listConversationViews,
  readCallTranscript,
  readTranscript,
} from '../../../features/audit/transcripts.ts';
import type { Store } from '../../../platform/database/store.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { getCallScope } from './calls.ts';
import { expandVisitorId } from '../../../features/audit/visitor-id.ts';

export interface ConversationRouteDependencies {
  store: Store;
}

export function createConversationRoutes({ store }: ConversationRouteDependencies): Route[] {
  return [
    defineRoute({
      method: 'GET',
      path: '/conversations',
      summary: 'List conversations, the latest to change first.',
      query: ConversationQuery,
      reply: ConversationList,
      handle: async ({ query }) => listConversationViews(store.db, await expandVisitorId(store, query)),
    }),
    defineRoute({
      method: 'GET',
      path: '/conversations/:id',
      summary: 'Read a conversation, from its end backwards.',
      query: TranscriptQuery,
      reply: Transcript,
      handle: ({ params, query }) => readTranscript(store.db, params.id, query.before),
    }),
    defineRoute({
      method: 'GET',
      path: '/calls/:id/transcript',
      summary: 'Read the conversation around a call. An approver may, if it was held for staff.',
      role: 'approver',
      query: CallTranscriptQuery,
      reply: Transcript,
      handle: ({ params, query, actor }) =>
        readCallTranscript(store.db, getCallScope(actor), params.id, { isBrief: query.brief }),
    }),
  ];
}
