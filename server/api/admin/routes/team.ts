import { InvitationList, IssuedInvitation, NewInvitation } from '../../../../protocol/admin/team.ts';
import { Member, MemberChange, MemberList } from '../../../../protocol/admin/team.ts';
import { ListQuery, type List } from '../../../../protocol/admin/lists.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import { issueInvitation, listInvitations, revokeInvitation } from '../../../features/team/invitations.ts';
import { paginateByName } from '../../../platform/database/paging.ts';
import type { Store } from '../../../platform/database/store.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { changeTeam, listMembers, setRole } from '../../../features/team/members.ts';

export interface TeamRouteDependencies {
  store: Store;
  catalog: Catalog;
  publicUrl: string;
}

/** As `paginateByName`, for items whose sort key is not a `name` field. */
function paginateByKey<Item>(items: Item[], getKey: (item: Item) => string, query: ListQuery): List<Item> {
  const page = paginateByName(
    items.map((item) => ({ name: getKey(item), item })),
    query,
  );
  return { ...page, items: page.items.map(({ item }) => item) };
}

export const createTeamRoutes = ({ store, catalog, publicUrl }: TeamRouteDependencies): Route[] => [
  defineRoute({
    method: 'GET',
    path: '/team/members',
    summary: 'List the team.',
    query: ListQuery,
    reply: MemberList,
    handle: async ({ query }) => paginateByKey(await listMembers(store.db), ({ email }) => email, query),
  }),
  defineRoute({
    method: 'PATCH',
    path: '/team/members/:id',
    summary: 'Change a member’s role.',
    body: MemberChange,
    reply: Member,
    handle: ({ params, body, actor }) =>
      changeTeam(catalog, actor.name, (edit) => setRole(edit, params.id, body.role)),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/team/members/:id',
    summary: 'Remove a member, who is signed out at once.',
    async handle({ params, actor }) {
      await changeTeam(catalog, actor.name, (edit) => setRole(edit, params.id, null));
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/team/invitations',
    summary: 'List the invitations that can still be accepted.',
    query: ListQuery,
    reply: InvitationList,
    handle: async ({ query }) =>
      paginateByKey(await listInvitations(store.db), ({ createdAt, id }) => createdAt + id, query),
  }),
  defineRoute({
    method: 'POST',
    path: '/team/invitations',
    summary: 'Make a one-time link that adds a member.',
    body: NewInvitation,
    reply: IssuedInvitation,
    handle: ({ body, actor }) => issueInvitation(catalog, publicUrl, actor.name, body),
  }),
  defineRoute({
    method: 'DELETE',
    path: '/team/invitations/:id',
    summary: 'Take back an invitation.',
    handle: ({ params, actor }) => revokeInvitation(catalog, actor.name, params.id),
  }),
];
