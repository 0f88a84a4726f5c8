import { registerAbilities } from './abilities.ts';
import { addButtonListener } from './buttons.ts';
import { mountCallPanel } from './call-panel.ts';
import { refreshPage } from './refresh.ts';
import { callShopApi } from './shop-api.ts';
import './styles/base.css';
import './styles/pages.css';
import './styles/call-panel.css';

const ORDER_CHANGING_TOOLS = ['checkout', 'express_shipping', 'refund_order'];

addButtonListener();

// The queue works whether or not widget.js has loaded yet.
window.syncanix ||= [];
window.syncanix.push((syncanix) => {
  syncanix.setTokenProvider(async () => (await callShopApi<{ token: string | null }>('GET', '/token')).token);
  syncanix.setContext({ page: location.pathname, title: document.title });
  registerAbilities(syncanix);

  syncanix.on('call', ({ tool, state }) => {
    // `refreshPage` never rejects.
    if (state === 'succeeded' && ORDER_CHANGING_TOOLS.includes(tool)) void refreshPage();
  });
  document.addEventListener('click', (event) => {
    const prompt = (event.target as HTMLElement).dataset.ask;
    if (prompt) syncanix.send(prompt);
  });
  mountCallPanel(syncanix);
});
