import {
  toLineItemsView,
  assertInStock,
  formatPrice,
  getTotalCents,
  type Catalog,
  type LineItem,
} from './catalog.ts';
import { throwHttpError } from './http-error.ts';

export interface Order {
  id: number;
  accountId: string;
  status: 'Being packed' | 'Shipped' | 'Delivered' | 'Refunded';
  shipping: 'Standard' | 'Express';
  location: string;
  lines: LineItem[];
  refundedCents: number;
}

/** Each method throws a 404 if the order is not the account's, and a 409 if its state forbids the change. */
export interface OrderStore {
  /** Newest first. */
  listByAccount(accountId: string): Order[];
  getOrder(accountId: string, id: number): Order;
  /** Subtracts `lines` from the stock. */
  placeOrder(accountId: string, lines: LineItem[]): Order;
  /** Refunds `cents`, or all that is left. Returns the cents refunded. */
  refundOrder(accountId: string, id: number, cents?: number): number;
  /** Switches the order to express shipping. */
  expediteOrder(accountId: string, id: number): Order;
}

const FIRST_ORDER_ID = 1041;

/** The API's form of an order. `delivery_address` demonstrates output mapping: the assistant's tools omit it. */
export const toOrderView = ({ id, status, shipping, location, lines }: Order): object => ({
  order: id,
  status,
  location,
  shipping,
  ...toLineItemsView(lines),
  delivery_address: '12 Example Street, Exampleton',
});

/** Returns an in-memory store that starts with two orders for each demo account. */
export function createOrderStore(catalog: Catalog): OrderStore {
  const orders: Order[] = [];

  function addOrder(accountId: string, lines: LineItem[], state?: Pick<Order, 'status' | 'location'>) {
    const order: Order = {
      id: FIRST_ORDER_ID + orders.length,
      accountId,
      status: 'Being packed',
      location: 'At the workshop',
      shipping: 'Standard',
      lines,
      refundedCents: 0,
      ...state,
    };
    orders.push(order);
    return order;
  }

  const createLineItem = (id: string, quantity: number) => ({ product: catalog.getProduct(id), quantity });
  const delivered = { status: 'Delivered', location: 'Left at the front door' } as const;
  addOrder('customer', [createLineItem('tall-vase', 1)], delivered);
  addOrder('customer', [createLineItem('green-teapot', 1), createLineItem('white-mug', 2)], {
    status: 'Shipped',
    location: 'At the local depot, due tomorrow',
  });
  addOrder('pro', [createLineItem('dinner-plate', 12)], delivered);
  addOrder('pro', [createLineItem('serving-bowl', 4), createLineItem('milk-jug', 4)]);

  const listByAccount = (accountId: string) =>
    orders.filter((order) => order.accountId === accountId).reverse();
  const getOrder = (accountId: string, id: number) =>
    listByAccount(accountId).find((order) => order.id === id) ??
    throwHttpError(404, `You have no order ${id}.`);

  return {
    listByAccount,
    getOrder,
    placeOrder(accountId: string, lines: LineItem[]) {
      if (!lines.length) throwHttpError(409, 'The cart is empty.');
      lines.forEach(assertInStock);
      for (const { product, quantity } of lines) product.stock -= quantity;
      return addOrder(accountId, lines);
    },
    refundOrder(accountId: string, id: number, cents?: number) {
      const order = getOrder(accountId, id);
      if (order.status === 'Refunded') throwHttpError(409, `Order ${id} has been refunded already.`);
      const remainingCents = getTotalCents(order.lines) - order.refundedCents;
      const refundCents = cents ?? remainingCents;
      if (refundCents > remainingCents)
        throwHttpError(409, `Only ${formatPrice(remainingCents)} of order ${id} is left to refund.`);
      order.refundedCents += refundCents;
      if (refundCents === remainingCents) order.status = 'Refunded';
      return refundCents;
    },
    expediteOrder(accountId: string, id: number) {
      const order = getOrder(accountId, id);
      if (order.status !== 'Being packed') throwHttpError(409, `Order ${id} is no longer being packed.`);
      order.shipping = 'Express';
      return order;
    },
  };
}
