import { signVisitorToken } from '../../../demo-site/api/tokens.ts';
import { ACCOUNTS } from '../../../demo-site/store/accounts.ts';
import type { Demo } from '../../support/demo.ts';
import { createToolCallReply, type MockModel } from '../../support/model.ts';
import { createVisitor } from '../../support/visitor.ts';

/** Creates a `refund_order` call as the shop's customer, and waits until it is `awaiting_staff`. */
export async function requestRefund({ server, shop }: Demo, model: MockModel, order_id = 1041) {
  const visitor = createVisitor(server.url, {
    identity: await signVisitorToken(ACCOUNTS[0], shop.secrets.identity),
    abilities: [{ name: 'add_to_cart', description: 'Put a product in the cart.' }],
  });
  model.enqueueReplies({
    text: 'I’m sorry. I’ll ask for a refund.',
    ...createToolCallReply('refund_order', { order_id, reason: 'Damaged' }),
  });
  await visitor.connect();
  await visitor.send(`Order ${order_id} came with a crack in it.`);
  const call = await visitor.waitForCall('awaiting_staff');
  // The model gets a follow-up request, which must not consume the reply that the next call enqueues.
  await visitor.waitForReply('Done.');
  visitor.disconnect();
  return { call, visitor };
}

/** Creates data for every page of the demo's console, and returns the path of each view. */
export async function seedAllViews(demo: Demo, model: MockModel) {
  const { admin, shop } = demo;
  await admin.put('/webhooks/back-office', { url: `${shop.url}/api/hooks`, events: ['approval.requested'] });
  await admin.post('/openapi', { name: 'store', url: `${shop.url}/api/openapi.json` });
  await admin.post('/team/invitations', { role: 'approver', email: 'support@example.com' });
  await admin.put('/tools/open_help', { kind: 'ability' });
  const rejectedRequest = await requestRefund(demo, model, 1042);
  const { call } = await requestRefund(demo, model);
  await admin.post(`/calls/${rejectedRequest.call.id}/reject`, { note: 'It has not arrived yet.' });
  await createVisitor(demo.server.url, { origin: 'https://shop.example.com' }).request('events');
  const { conversation } = await admin.get(`/calls/${call.id}`);
  return [
    '/tools',
    '/tools/availability',
    '/tools/availability/view-as',
    '/tools/availability/rule/express_shipping',
    '/tools/abilities',
    '/tools/new',
    '/tools/edit/refund_order',
    '/tools/edit/warehouse_check_stock',
    '/tools/edit/add_to_cart',
    `/approvals/${call.id}`,
    '/activity',
    `/activity/calls/${rejectedRequest.call.id}`,
    '/activity/conversations',
    `/activity/conversations/${conversation}`,
    `/activity/visitor?id=${ACCOUNTS[0].id}`,
    '/connections',
    '/mcp-servers',
    '/mcp-servers/warehouse',
    '/openapi',
    '/openapi/new',
    '/openapi/again/store',
    '/settings',
    '/settings/model',
    '/settings/network',
    '/settings/identity',
    '/settings/mcp',
    '/settings/webhooks',
    '/settings/webhooks/back-office',
    '/settings/limits',
    '/settings/team',
    '/setup',
  ];
}
