import { createToolCallReply, startModel, type MockModel } from './model.ts';
import type { ProviderName } from './model/providers.ts';
import { getVisitorWords } from './user-message.ts';

const CALLS_BY_MESSAGE: Record<string, [name: string, args?: object]> = {
  'two blue mugs': ['add_to_cart', { product: 'Blue mug', quantity: 2 }],
  'where is order 1042': ['order_status', { order_id: 1042 }],
  'is the blue mug in stock': ['warehouse_check_stock', { product: 'Blue mug' }],
  'show my cart': ['view_cart'],
  'empty my cart': ['empty_cart'],
  'go to the cart page': ['go_to_page', { page: 'Cart' }],
  'what do you sell': ['list_products'],
  'show my orders': ['list_orders'],
  'refund order 1041': ['refund_order', { order_id: 1041, reason: 'Damaged' }],
};

/** Starts a mock model that makes the call in CALLS_BY_MESSAGE, even if it was not offered, and then echoes the result. */
export async function startShopModel(provider: ProviderName): Promise<MockModel> {
  const model: MockModel = await startModel(
    (request) => {
      const { role, text } = model.readPrompt(request).messages.at(-1)!;
      const call = CALLS_BY_MESSAGE[getVisitorWords(text)];
      if (role === 'user' && call) return createToolCallReply(...call);
      return `The shop answered: \`${text.replaceAll('\n', ' ')}\``;
    },
    { provider },
  );
  return model;
}
