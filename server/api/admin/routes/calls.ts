import {
  type CallSummary,
  CallList,
  CallQuery,
  CallWithSources,
  EarlierCalls,
  StaffAnswer,
  type UserProfile,
} from '../../../../protocol/admin/calls.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import type { Ledger } from '../../../conversations/ledger/ledger.ts';
import { type CallScope, getVisibleCall, listVisibleCalls } from '../../../features/audit/visible-calls.ts';
import type { Store } from '../../../platform/database/store.ts';
import { defineRoute, type Actor, type Route } from '../routing/define-route.ts';
import { getCallSources } from '../../../features/audit/call-sources.ts';
import { listEarlierCalls } from '../../../features/audit/earlier-calls.ts';
import { readUserProfiles } from '../../../features/audit/user-profiles.ts';
import type { Call } from '../../../conversations/calls/call.ts';
import { toCallView } from '../../../conversations/calls/views.ts';

export interface CallRouteDependencies {
  store: Store;
  catalog: Catalog;
  ledger: Ledger;
}

export const getCallScope = ({ role }: Actor): CallScope => (role === 'owner' ? 'all' : 'staff_approval');

export function createCallRoutes({ store, ledger, catalog }: CallRouteDependencies): Route[] {
  const toView = (call: Call, profile: UserProfile | null): CallWithSources => ({
    ...toCallView(call),
    profile,
    ...getCallSources(call, catalog.current),
  });

  const toSummary = (call: Call, profile: UserProfile | null): CallSummary => ({
    id: call.id,
    tool: call.toolName,
    title: call.title,
    visitor: call.visitorId,
    user: call.userId,
    question: call.question ?? null,
    profile,
    state: call.state,
    hold: call.holdReason ?? null,
    createdAt: new Date(call.createdAt).toISOString(),
    ...getCallSources(call, catalog.current),
  });

  async function loadView(call: Call): Promise<CallWithSources> {
    const profiles = await readUserProfiles(store.db, [call.visitorId]);
    return toView(call, profiles.get(call.visitorId) ?? null);
  }

  const defineDecisionRoute = (verb: 'approve' | 'reject', summary: string) =>
    defineRoute({
      method: 'POST',
      path: `/calls/:id/${verb}`,
      summary,
      role: 'approver',
      body: StaffAnswer,
      reply: CallWithSources,
      async handle({ params, body, actor }) {
        const decidedCall = await ledger.withCall(params.id, {}, async (conversation, call) => {
          await ledger.decideAsStaff(conversation, call, {
            approve: verb === 'approve',
            by: actor.name,
            note: body.note,
          });
          return call;
        });
        return loadView(decidedCall);
      },
    });

  return [
    defineRoute({
      method: 'GET',
      path: '/calls',
      summary: 'List calls, newest first. An approver gets those that wait for staff.',
      role: 'approver',
      query: CallQuery,
      reply: CallList,
      async handle({ query, actor }) {
        const state = actor.role === 'owner' ? query.state : (query.state ?? 'awaiting_staff');
        const page = await listVisibleCalls(store.db, getCallScope(actor), { ...query, state });
        const profiles = await readUserProfiles(
          store.db,
          page.items.map(({ visitorId }) => visitorId),
        );
        const toItem = query.brief ? toSummary : toView;
        return {
          ...page,
          items: page.items.map((call) => toItem(call, profiles.get(call.visitorId) ?? null)),
        };
      },
    }),
    defineRoute({
      method: 'GET',
      path: '/calls/:id',
      summary: 'Get a call.',
      role: 'approver',
      reply: CallWithSources,
      handle: async ({ params, actor }) =>
        loadView(await getVisibleCall(store.db, getCallScope(actor), params.id)),
    }),
    defineRoute({
      method: 'GET',
      path: '/calls/:id/earlier',
      summary: 'List the same user’s or guest’s latest other calls of this call’s tool.',
      role: 'approver',
      reply: EarlierCalls,
      handle: async ({ params, actor }) =>
        listEarlierCalls(store, await getVisibleCall(store.db, getCallScope(actor), params.id)),
    }),
    defineDecisionRoute('approve', 'Approve a call that waits for staff.'),
    defineDecisionRoute('reject', 'Reject a call that waits for staff.'),
  ];
}
