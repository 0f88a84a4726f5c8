import { refreshPage } from './refresh.ts';

interface CartView {
  items: { name: string; quantity: number }[];
  total: string;
}

/** Rejects with the API's `error` message. After a write, it refreshes the page before it resolves. */
export async function callShopApi<Reply>(
  method: string,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Reply> {
  const response = await fetch(`/api${path}`, {
    method,
    headers: {
      'Content-Type': 'application/json',
      'X-CSRF-Token': document.querySelector<HTMLMetaElement>('meta[name=csrf-token]')!.content,
    },
    body: body && JSON.stringify(body),
    signal,
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  if (method !== 'GET') await refreshPage();
  return reply as Reply;
}

export interface CartItem {
  product: string;
  quantity?: number;
}

export const addToCart = (item: CartItem, signal?: AbortSignal): Promise<CartView> =>
  callShopApi<CartView>('POST', '/cart/items', item, signal);

export const removeFromCart = (
  { product, quantity }: CartItem,
  signal?: AbortSignal,
): Promise<CartView & { removed: number }> =>
  callShopApi<CartView & { removed: number }>(
    'DELETE',
    `/cart/items/${encodeURIComponent(product)}${quantity ? `?quantity=${quantity}` : ''}`,
    undefined,
    signal,
  );
