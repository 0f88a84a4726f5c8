import { addToCart, callShopApi, removeFromCart } from './shop-api.ts';

const NOTICE_DURATION_MS = 4000;

/** Runs the action in a button's `data-add`, `data-remove` or `data-order`. Resolves to the notice to show, if any. */
async function runButtonAction({ add, remove, order }: DOMStringMap): Promise<string | undefined> {
  if (add) {
    await addToCart({ product: add });
    return `${add}: added to the cart.`;
  }
  if (remove) {
    await removeFromCart({ product: remove });
    return `${remove}: removed.`;
  }
  if (order !== undefined) {
    await callShopApi('POST', '/orders');
    location.assign('/orders');
  }
  return undefined;
}

/** Handles the shop's own buttons, which work without the assistant. */
export function addButtonListener(): void {
  const notice = document.querySelector('#notice')!;
  let timer: number | undefined;
  document.addEventListener('click', async (event) => {
    const button = (event.target as Element).closest('button');
    const message = button && (await runButtonAction(button.dataset).catch((error: Error) => error.message));
    if (!message) return;
    notice.textContent = message;
    clearTimeout(timer);
    timer = window.setTimeout(() => notice.replaceChildren(), NOTICE_DURATION_MS);
  });
}
