import { z } from 'zod';
import { throwHttpError } from '../store/http-error.ts';
import { MAX_QUANTITY, PRODUCT_NAMES } from '../store/products.ts';

export const ProductName = z.enum(PRODUCT_NAMES).meta({ title: 'Product' });
export const Quantity = z.int().min(1).max(MAX_QUANTITY);
export const OrderId = z.int().min(1).meta({ title: 'Order number', description: 'As on the receipt' });

export const CartItem = z.object({ product: ProductName, quantity: Quantity.default(1) });
export const Refund = z.object({
  order_id: OrderId,
  reason: z.enum(['Damaged', 'Wrong item', 'Changed my mind']).meta({ title: 'Reason' }),
  amount: z
    .number()
    .min(0.01)
    .max(1_000)
    .optional()
    .meta({ title: 'Amount in dollars', description: 'Leave it out for a full refund' }),
});

/** Throws a 400 if `value` does not match `schema`. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  return result.success ? result.data : throwHttpError(400, z.prettifyError(result.error));
}

export const parseBody = async <Schema extends z.ZodType>(
  schema: Schema,
  body: { json(): Promise<unknown> },
): Promise<z.output<Schema>> =>
  parseInput(schema, await body.json().catch(() => throwHttpError(400, 'The body is not JSON.')));
