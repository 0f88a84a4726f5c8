import { z } from 'zod';
import { CartItem, OrderId, ProductName, Quantity, Refund } from './input.ts';

const toOpenApiSchema = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0' });

const createPathParameter = (name: string, schema: z.ZodType) => ({
  name,
  in: 'path',
  required: true,
  schema: toOpenApiSchema(schema),
});
const productParameter = createPathParameter('product', ProductName);
const orderParameter = createPathParameter('id', OrderId);

const createJsonBody = (schema: z.ZodType) => ({
  required: true,
  content: { 'application/json': { schema: toOpenApiSchema(schema) } },
});

const createOperation = (operationId: string, summary: string, fields: object = {}) => ({
  operationId,
  summary,
  responses: {
    '2XX': { description: 'The result, as JSON.' },
    '4XX': { description: 'A refusal, as { "error": "why" }.' },
  },
  ...fields,
});

export const buildOpenApiDocument = (origin: string): object => ({
  openapi: '3.0.3',
  info: { title: 'Kiln & Kettle', version: '1.0.0' },
  servers: [{ url: `${origin}/api` }],
  security: [{ session: [] }],
  components: {
    securitySchemes: {
      session: {
        type: 'apiKey',
        in: 'cookie',
        name: 'shop_session',
        description: 'Writes also need the X-CSRF-Token header.',
      },
      visitorToken: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' },
      apiKey: { type: 'http', scheme: 'bearer' },
      intent: { type: 'apiKey', in: 'header', name: 'Syncanix-Intent' },
    },
  },
  paths: {
    '/products': { get: createOperation('listProducts', 'List the products', { security: [] }) },
    '/products/{product}': {
      get: createOperation('getProduct', 'Get one product', { security: [], parameters: [productParameter] }),
    },
    '/cart': {
      get: createOperation('getCart', 'Get the cart'),
      delete: createOperation('emptyCart', 'Empty the cart'),
    },
    '/cart/items': {
      post: createOperation('addItem', 'Add a product to the cart', {
        requestBody: createJsonBody(CartItem),
      }),
    },
    '/cart/items/{product}': {
      delete: createOperation('removeItem', 'Remove a product from the cart', {
        parameters: [productParameter, { name: 'quantity', in: 'query', schema: toOpenApiSchema(Quantity) }],
      }),
    },
    '/orders': {
      get: createOperation('listOrders', 'List the customer’s orders'),
      post: createOperation('placeOrder', 'Order what is in the cart'),
    },
    '/orders/{id}': { get: createOperation('getOrder', 'Get one order', { parameters: [orderParameter] }) },
    '/orders/{id}/express': {
      post: createOperation('expediteOrder', 'Ship an order by express', {
        security: [{ visitorToken: [] }],
        parameters: [orderParameter],
      }),
    },
    '/refunds': {
      post: createOperation('refundOrder', 'Refund an order', {
        security: [{ apiKey: [], intent: [] }],
        requestBody: createJsonBody(Refund),
      }),
    },
  },
});
