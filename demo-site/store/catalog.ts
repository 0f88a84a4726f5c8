import { throwHttpError } from './http-error.ts';
import { PRODUCTS, type ProductId } from './products.ts';

export interface Product {
  id: ProductId;
  name: string;
  priceCents: number;
  stock: number;
  description: string;
}

export interface LineItem {
  product: Product;
  quantity: number;
}

export interface Catalog {
  products: Product[];
  /** Matches the name case-insensitively. Throws a 404 if there is no match. */
  getProduct(idOrName: string): Product;
}

export interface LineItemsView {
  items: { name: string; quantity: number }[];
  total: string;
}

export const formatPrice = (cents: number): string =>
  (cents / 100).toLocaleString('en-US', { style: 'currency', currency: 'USD' });

export const getTotalCents = (lines: LineItem[]): number =>
  lines.reduce((sum, line) => sum + line.product.priceCents * line.quantity, 0);

export const formatTotal = (lines: LineItem[]): string => formatPrice(getTotalCents(lines));

export const toLineItemsView = (lines: LineItem[]): LineItemsView => ({
  items: lines.map(({ product, quantity }) => ({ name: product.name, quantity })),
  total: formatTotal(lines),
});

/** Returns a mutable copy of PRODUCTS. `descriptions` overrides the descriptions of some. */
export function createCatalog(descriptions: Partial<Record<ProductId, string>> = {}): Catalog {
  const products: Product[] = PRODUCTS.map((product) => ({
    ...product,
    description: descriptions[product.id] ?? product.description,
  }));
  return {
    products,
    getProduct: (idOrName: string) =>
      products.find(({ id, name }) => id === idOrName || name.toLowerCase() === idOrName.toLowerCase()) ??
      throwHttpError(404, `There is no product called “${idOrName}”.`),
  };
}

/** Throws a 409 if `quantity` exceeds the stock. */
export function assertInStock({ product, quantity }: LineItem): void {
  if (quantity <= product.stock) return;
  throwHttpError(
    409,
    product.stock ? `${product.name}: only ${product.stock} in stock.` : `${product.name}: sold out.`,
  );
}
