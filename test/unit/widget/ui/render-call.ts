import { createCall } from '../../../support/chat-state.ts';
import { mountPanel } from './mount.ts';

export const getLabelledValues = (node) =>
  [...node.querySelectorAll('dt')]
    .filter((term) => !term.nextSibling.querySelector('dl'))
    .map((term) => `${term.textContent}=${term.nextSibling.textContent}`);

export async function renderCard(fields, getState = (_id) => ({})) {
  const call = createCall(fields);
  const ui = mountPanel({ items: [call], ...getState(call.id) });
  return { ...ui, id: call.id, card: await ui.screen.findByRole('group', { name: /Add to cart/ }) };
}

export async function renderConfirmation(fields, question?) {
  const call = createCall(fields);
  const ui = mountPanel({ confirmations: [{ call, question }] });
  return { ...ui, call, dialog: await ui.screen.findByRole('alertdialog', { name: 'Add to cart' }) };
}
