import { assertInStock, type LineItem, type Product } from './catalog.ts';
import { throwHttpError } from './http-error.ts';

export class Cart {
  #quantities = new Map<Product, number>();

  get lines(): LineItem[] {
    return [...this.#quantities].map(([product, quantity]) => ({ product, quantity }));
  }

  get itemCount(): number {
    return this.lines.reduce((sum, line) => sum + line.quantity, 0);
  }

  add(product: Product, addedQuantity: number): void {
    const quantity = (this.#quantities.get(product) ?? 0) + addedQuantity;
    assertInStock({ product, quantity });
    this.#quantities.set(product, quantity);
  }

  /** Removes up to `maxQuantity` of `product`, and returns the quantity removed. */
  remove(product: Product, maxQuantity = Infinity): number {
    const currentQuantity =
      this.#quantities.get(product) ?? throwHttpError(404, `${product.name}: not in the cart.`);
    if (maxQuantity < currentQuantity) this.#quantities.set(product, currentQuantity - maxQuantity);
    else this.#quantities.delete(product);
    return Math.min(currentQuantity, maxQuantity);
  }

  clear(): void {
    this.#quantities.clear();
  }
}
