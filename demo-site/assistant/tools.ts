// The shop's HTTP tools, as the bodies of `PUT /api/tools/:name`.
import { z } from 'zod';
import type { ToolInput } from '../../protocol/tools/tool.ts';
import { OrderId, ProductName, Refund } from '../api/input.ts';

export const CONNECTION_NAME = 'shop';

const toInputSchema = (shape: z.ZodRawShape) => z.toJSONSchema(z.strictObject(shape));

// `output` filters error responses too, so it lists `error`. It omits the delivery address, which no model may see.
const ORDER_FIELDS = ['order', 'status', 'location', 'shipping', 'items', 'total', 'error'];

/** A relative URL is on the site's own origin, so the visitor's browser sends the request with its cookie. */
export const BROWSER_RUN_TOOLS = {
  list_products: {
    kind: 'http',
    title: 'List products',
    description: 'Everything that the shop sells, with prices.',
    request: { method: 'GET', url: '/api/products' },
    permission: 'read',
  },
  product_details: {
    kind: 'http',
    title: 'Product details',
    description: 'Describe one product: what it is, its size and how much it costs.',
    inputSchema: toInputSchema({ product: ProductName }),
    request: { method: 'GET', url: '/api/products/{product}' },
    permission: 'read',
  },
  order_status: {
    kind: 'http',
    title: 'Order status',
    description: 'Track one order: where it is now, and when it will arrive.',
    inputSchema: toInputSchema({ order_id: OrderId }),
    request: { method: 'GET', url: '/api/orders/{order_id}' },
    output: ORDER_FIELDS,
    permission: 'read',
    retries: 1,
  },
  list_orders: {
    kind: 'http',
    title: 'My orders',
    description: 'List your past purchases, newest first.',
    request: { method: 'GET', url: '/api/orders' },
    output: ['[].order', '[].status', '[].total', 'error'],
    permission: 'read',
    rule: { scopes: ['orders:read'] },
  },
  price_quote: {
    kind: 'http',
    title: 'Price quote',
    description: 'The items and the price of a purchase before it is made.',
    request: { method: 'GET', url: '/api/cart' },
    permission: 'read',
    rule: { scopes: ['orders:write'] },
  },
  checkout: {
    kind: 'http',
    title: 'Checkout',
    description: 'Pay for everything in the cart, and place it as a new order.',
    request: { method: 'POST', url: '/api/orders' },
    output: ORDER_FIELDS,
    permission: 'write',
    rule: { scopes: ['orders:write'] },
    preview: { tool: 'price_quote', fields: ['items', 'total'] },
    confirm: 'Place this order for {{preview.total}}?',
  },
} satisfies Record<string, ToolInput>;

/** The Syncanix server sends these requests, with the visitor's token or the connection's API key. */
export const createServerRunTools = (origin: string): Record<string, ToolInput> => ({
  express_shipping: {
    kind: 'http',
    title: 'Upgrade to express shipping',
    description: 'Ship an order faster, free of charge, if it is still being packed.',
    inputSchema: toInputSchema({ order_id: OrderId }),
    request: { method: 'POST', url: `${origin}/api/orders/{order_id}/express` },
    forwardToken: true,
    output: ORDER_FIELDS,
    permission: 'write',
    rule: { claim: 'plan', op: 'eq', value: 'pro' },
  },
  // The server reads the receipt, so a visitor's browser can't forge what staff are shown.
  get_receipt: {
    kind: 'http',
    title: 'Receipt',
    description: 'The receipt of a purchase: its items, and what was paid.',
    inputSchema: toInputSchema({ order_id: OrderId }),
    request: { method: 'GET', url: `${origin}/api/receipts/{order_id}` },
    connection: CONNECTION_NAME,
    permission: 'read',
    rule: { signedIn: true },
  },
  refund_order: {
    kind: 'http',
    title: 'Refund an order',
    description: 'Get the money back for an order, or part of it. Staff approve all but small refunds.',
    inputSchema: toInputSchema(Refund.shape),
    request: { method: 'POST', url: `${origin}/api/refunds` },
    connection: CONNECTION_NAME,
    permission: 'financial',
    rule: { signedIn: true },
    preview: {
      tool: 'get_receipt',
      args: { order_id: '{{order_id}}' },
      fields: ['status', 'items', 'total', 'refunded'],
    },
    confirm: 'Refund ${{amount}} of order {{order_id}}?',
    modeRules: [{ when: { arg: 'amount', op: 'lt', value: 20 }, mode: 'visitor' }],
    // Without the quota, many small refunds would add up to a large one that nobody approved.
    quotas: [{ scope: 'user', windowMinutes: 24 * 60, sumArgument: 'amount', max: 30, onExceeded: 'staff' }],
    // The shop honours Idempotency-Key, so a retry can't refund twice.
    idempotent: true,
    retries: 2,
  },
});
