// The API that only the Syncanix server calls. It authenticates by bearer token, never by cookie.
import { Hono, type HonoRequest } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import { formatPrice, toLineItemsView } from '../store/catalog.ts';
import { throwHttpError } from '../store/http-error.ts';
import { toOrderView } from '../store/orders.ts';
import type { Shop } from '../store/shop.ts';
import { OrderId, parseInput, parseBody, Refund } from './input.ts';
import { verifyIntent } from './intent.ts';
import { verifyToken } from './tokens.ts';

const getBearerToken = (request: HonoRequest) => request.header('Authorization')?.replace(/^Bearer /i, '');

export function createBackOfficeRoutes({ orders, secrets }: Shop): Hono {
  const refundsByCallId = new Map<string, { digest: string; receipt: object }>();

  async function authenticateServer(request: HonoRequest) {
    if (!(await timingSafeEqual(getBearerToken(request) ?? '', secrets.apiKey)))
      throwHttpError(401, 'The API key is missing or wrong.');
    return verifyIntent(request, secrets.signing);
  }

  return new Hono()
    .get('/receipts/:id', async (c) => {
      const { accountId } = await authenticateServer(c.req);
      const { id, status, lines, refundedCents } = orders.getOrder(
        accountId,
        parseInput(OrderId, Number(c.req.param('id'))),
      );
      return c.json({ order: id, status, ...toLineItemsView(lines), refunded: formatPrice(refundedCents) });
    })
    .post('/refunds', async (c) => {
      const { accountId, callId, digest } = await authenticateServer(c.req);
      const { order_id, reason, amount } = await parseBody(Refund, c.req);

      let refund = refundsByCallId.get(callId);
      if (!refund) {
        const cents = orders.refundOrder(accountId, order_id, amount && Math.round(amount * 100));
        refund = { digest, receipt: { order: order_id, refunded: formatPrice(cents), reason } };
        refundsByCallId.set(callId, refund);
      }
      if (refund.digest !== digest) throwHttpError(422, 'This Idempotency-Key was used for another refund.');
      return c.json(refund.receipt, 201);
    })
    .post('/orders/:id/express', async (c) => {
      // An availability rule only selects who is offered the tool. The API must still authorize the request.
      const { sub, plan } = await verifyToken('The visitor’s token', getBearerToken(c.req), secrets.identity);
      if (plan !== 'pro') throwHttpError(403, 'Express shipping is for pro customers.');
      return c.json(toOrderView(orders.expediteOrder(sub, parseInput(OrderId, Number(c.req.param('id'))))));
    });
}
