import { z } from 'zod';
import { createListSchema, ListQuery } from '../../../../protocol/admin/lists.ts';
import {
  Delivery,
  DeliveryList,
  DeliveryQuery,
  Webhook,
  WebhookName,
  WebhookView,
} from '../../../../protocol/admin/webhooks.ts';
import { maskRecord } from '../../../../tool-runtime/credentials/records.ts';
import { JsonObjectSchema } from '../../../../protocol/tools/governance.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import { getDeliveryRow, listDeliveries } from '../../../features/webhooks/find-deliveries.ts';
import type { WebhookSender } from '../../../features/webhooks/sender.ts';
import { paginateByName } from '../../../platform/database/paging.ts';
import type { Store } from '../../../platform/database/store.ts';
import type { Outbound } from '../../../platform/outbound/outbound.ts';
import type { Vault } from '../../../platform/secrets/vault.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { getRecordVersion, type Snapshot } from '../../../catalog/snapshot.ts';
import { restoreCredentials } from '../../../tools/credentials/restore-credentials.ts';
import { parseInput, createNotFoundError } from '../../../platform/errors.ts';
import { toDeliveryView } from '../../../features/webhooks/delivery-log.ts';
import {
  deleteDeliveries,
  generateWebhookSecret,
  removeWebhook,
  saveWebhook,
} from '../../../features/webhooks/save.ts';

export interface WebhookRouteDependencies {
  catalog: Catalog;
  vault: Vault;
  outbound: Outbound;
}

export interface DeliveryRouteDependencies {
  store: Store;
  catalog: Catalog;
  webhooks: WebhookSender;
}

function getWebhook({ webhooks }: Snapshot, name: string): Webhook {
  const webhook = webhooks.get(name);
  if (!webhook) throw createNotFoundError('Webhook', name);
  return webhook;
}

/** `secret` is given only by the request that generates it. */
const getWebhookView = (snapshot: Snapshot, name: string, secret?: string): WebhookView => ({
  name,
  ...maskRecord('webhooks', getWebhook(snapshot, name)),
  version: getRecordVersion(snapshot, 'webhooks', name),
  secret,
});

export function createWebhookRoutes({ catalog, vault, outbound }: WebhookRouteDependencies): Route[] {
  const defineSaveRoute = (method: 'PUT' | 'PATCH', summary: string) =>
    defineRoute({
      method,
      path: '/webhooks/:name',
      summary,
      body: JsonObjectSchema,
      documentedBody: method === 'PUT' ? Webhook : Webhook.partial(),
      reply: WebhookView,
      handle: ({ params, body: { name: _name, version, ...fields }, actor }) =>
        catalog.change(actor.name, (draft) => {
          const { name } = parseInput(z.object({ name: WebhookName }), params);
          draft.expectVersion('webhooks', name, version);
          const submitted = parseInput(
            Webhook,
            method === 'PUT' ? fields : { ...getWebhook(draft.current, name), ...fields },
          );
          const webhook = restoreCredentials('webhooks', submitted, draft.current.webhooks.get(name));
          if ('url' in fields) outbound.assertAllowedUrl(new URL(webhook.url));
          const secret = saveWebhook(draft, vault, name, webhook);
          return getWebhookView(draft.current, name, secret);
        }),
    });

  return [
    defineRoute({
      method: 'GET',
      path: '/webhooks',
      summary: 'List webhooks, by name.',
      query: ListQuery,
      reply: createListSchema(WebhookView),
      handle: ({ query }) =>
        paginateByName(
          [...catalog.current.webhooks.keys()].map((name) => getWebhookView(catalog.current, name)),
          query,
        ),
    }),
    defineRoute({
      method: 'GET',
      path: '/webhooks/:name',
      summary: 'Get a webhook.',
      reply: WebhookView,
      handle: ({ params: { name } }) => getWebhookView(catalog.current, name),
    }),
    defineSaveRoute(
      'PUT',
      'Create or replace a webhook. The reply that creates it holds its signing secret.',
    ),
    defineSaveRoute('PATCH', 'Change the given fields of a webhook.'),
    defineRoute({
      method: 'DELETE',
      path: '/webhooks/:name',
      summary: 'Delete a webhook, with its queue and its log.',
      handle: ({ params: { name }, actor }) =>
        catalog.change(actor.name, (draft, tx) => {
          assertWebhookExists(draft.current, name);
          removeWebhook(draft, name);
          return deleteDeliveries(tx, name);
        }),
    }),
    defineRoute({
      method: 'POST',
      path: '/webhooks/:name/secret',
      summary: 'Replace a webhook’s signing secret. Only this reply holds the new one.',
      reply: WebhookView,
      handle: ({ params: { name }, actor }) =>
        catalog.change(actor.name, (draft) =>
          getWebhookView(draft.current, name, generateWebhookSecret(draft, vault, name)),
        ),
    }),
  ];
}

function assertWebhookExists({ webhooks }: Snapshot, name: string): void {
  if (!webhooks.has(name)) throw createNotFoundError('Webhook', name);
}

export const createDeliveryRoutes = ({ catalog, store, webhooks }: DeliveryRouteDependencies): Route[] => [
  defineRoute({
    method: 'POST',
    path: '/webhooks/:name/test',
    summary: 'Send a test event now, once.',
    reply: Delivery,
    async handle({ params: { name } }) {
      assertWebhookExists(catalog.current, name);
      return toDeliveryView(await webhooks.sendTest(name), catalog.current);
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/webhooks/:name/deliveries',
    summary: 'List a webhook’s deliveries, newest first.',
    query: DeliveryQuery,
    reply: DeliveryList,
    handle({ params: { name }, query }) {
      assertWebhookExists(catalog.current, name);
      return listDeliveries(store.db, catalog.current, name, query);
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/deliveries/:id/retry',
    summary: 'Send a delivery again now, with the same id.',
    reply: Delivery,
    async handle({ params: { id } }) {
      const row = await getDeliveryRow(store.db, id);
      return toDeliveryView(await webhooks.sendNow(row, { manual: true }), catalog.current);
    },
  }),
];
