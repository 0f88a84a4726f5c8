import { expect, test } from 'vitest';
import { omitRepeatedTitle } from '../../../../../protocol/display/description.ts';
import {
  describeOperation,
  listHeadlines,
} from '../../../../../server/features/openapi-import/operation-text.ts';

const describeFields = (fields: object) =>
  describeOperation({ key: 'GET /orders', id: 'listOrders' }, { parameters: [], ...fields });

test.each([
  ['', 'List orders'],
  ['create an order. Only the date is used.', 'Create an order'],
  ['Find codes, e.g. coupons', 'Find codes, e.g. coupons'],
  ['Get the status of a shipment, including each of the parcels in it', 'Get the status of a shipment'],
  [
    'Mark orders as paid, packed or sent for one of the warehouses we run',
    'Mark orders as paid, packed or sent',
  ],
  [
    'Return all users that can be requested to review in this repository',
    'Return all users that can be requested to review',
  ],
  ['word '.repeat(20), `Word ${'word '.repeat(10)}word…`],
])('the summary %j gives the title %j', (summary, title) => {
  expect(describeFields({ summary }).title).toBe(title);
});

test.each([
  [{ summary: 'List orders' }, 'List orders', ''],
  [{ summary: 'List orders', deprecated: true }, 'Deprecated.\n\nList orders', 'Deprecated.'],
  [{ summary: 'List orders', description: 'List orders.' }, 'List orders.', ''],
  [{ summary: 'List orders', description: 'Newest first.' }, 'List orders\n\nNewest first.', 'Newest first.'],
  [{ summary: 'list orders. Newest first.' }, 'list orders. Newest first.', 'Newest first.'],
  [
    { summary: 'List orders', description: 'List orders by date' },
    'List orders by date',
    'List orders by date',
  ],
  [{ summary: 'List', description: 'Listed ones.' }, 'List\n\nListed ones.', 'Listed ones.'],
])('%j gives the model %j, and the visitor %j under the title', (fields, modelText, visitorText) => {
  const { title, description } = describeFields(fields);
  expect([description, omitRepeatedTitle(title, description)]).toEqual([modelText, visitorText]);
});

test('without a summary, the description’s first sentence is a headline', () => {
  const tool = describeFields({ description: 'Revokes a token. It can’t be undone.', deprecated: true });
  expect(listHeadlines(tool)).toEqual(['List orders', 'Revokes a token']);
});
