import { addClickListener } from './clicks.ts';
import { pageLog, type RegisterAbility } from './page-log.ts';

async function swapBody() {
  const pageHtml = await (await fetch(location.href)).text();
  const { body } = new DOMParser().parseFromString(pageHtml, 'text/html');
  document.body.replaceWith(body);
  // Scripts from DOMParser are inert, so libraries that swap the body recreate each one.
  for (const inertScript of body.querySelectorAll('script')) {
    const script = document.createElement('script');
    for (const { name, value } of inertScript.attributes) script.setAttribute(name, value);
    inertScript.replaceWith(script);
  }
  pageLog.swaps++;
}

export function setupBodySwap(register: RegisterAbility): void {
  addClickListener('[data-swap]', swapBody);
  register({
    name: 'swap_body',
    description: 'Swap the page’s body.',
    permission: 'read',
    execute: swapBody,
  });
}
