import { expect, test } from 'vitest';
import { fillArguments } from '../../../../../server/assistant/command-mode/fill-arguments.ts';

const createObjectSchema = (properties: object, ...required: string[]) => ({
  type: 'object',
  properties,
  required,
});
const roomSchema = { enum: ['living_room', 'dining_room', 'kitchen'] };
const lightsSchema = createObjectSchema(
  { room: roomSchema, brightness: { type: 'integer', minimum: 0, maximum: 100 } },
  'room',
);
const tripSchema = createObjectSchema({
  adults: { type: 'integer' },
  children: { type: 'integer' },
  price: { type: 'number' },
});

test.each([
  [lightsSchema, 'living room lights to 40%', { room: 'living_room', brightness: 40 }],
  [lightsSchema, 'kitchen at zero', { room: 'kitchen', brightness: 0 }],
  [lightsSchema, 'that room at 400', {}],
  [tripSchema, 'two adults, and 3 children', { adults: 2, children: 3 }],
  [tripSchema, 'for 2', {}],
  [tripSchema, 'price 1,234', {}],
  [tripSchema, 'up to $12.50', { price: 12.5 }],
  [
    createObjectSchema({ ticket_id: { type: 'string' } }, 'ticket_id'),
    'what about #AB-0071?',
    { ticket_id: 'AB-0071' },
  ],
  [
    createObjectSchema({
      size: {
        oneOf: [
          { const: 's', title: 'Small' },
          { const: 'l', title: 'Large' },
        ],
      },
    }),
    'a large',
    { size: 'l' },
  ],
  [createObjectSchema({ from: roomSchema, to: roomSchema }), 'kitchen', {}],
  [lightsSchema, 'kitchen to forty-five', { room: 'kitchen', brightness: 45 }],
  [lightsSchema, 'kitchen to a hundred', { room: 'kitchen', brightness: 100 }],
  [lightsSchema, 'kitchen to ४०', { room: 'kitchen', brightness: 40 }],
  [lightsSchema, 'kitchen to minus five', { room: 'kitchen' }],
  [lightsSchema, 'kitchen to twenty twenty', { room: 'kitchen' }],
  [lightsSchema, 'anywhere except the kitchen', {}],
  [tripSchema, 'two hundred and five adults, and 2 dozen children', { adults: 205, children: 24 }],
  [tripSchema, 'price 1 000', {}],
  [
    createObjectSchema({ size: { enum: ['Size 2', 'Size 3'] }, count: { type: 'integer' } }),
    '2 of size 2',
    { size: 'Size 2', count: 2 },
  ],
  [
    createObjectSchema({ status: { enum: ['Shipped', 'Not shipped'] } }),
    'orders not shipped',
    { status: 'Not shipped' },
  ],
])('fills only unambiguous values: case %#', (schema, query, expectedArgs) => {
  expect(fillArguments(schema, query).args).toEqual(expectedArgs);
});
