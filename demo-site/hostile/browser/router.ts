import { addClickListener } from './clicks.ts';
import type { RegisterAbility } from './page-log.ts';

const ROUTES = {
  inbox: { title: 'Inbox', name: 'archive_all', description: 'Archive all the mail in the inbox.' },
  settings: { title: 'Settings', name: 'reset_settings', description: 'Reset the settings to the defaults.' },
};

/** Each route registers all of its abilities, so `go_to` is unregistered while it is still running. */
export function setupRouter(register: RegisterAbility): void {
  let disposers: (() => void)[] = [];

  function renderRoute() {
    const { title, ...ability } = ROUTES[location.pathname.endsWith('/settings') ? 'settings' : 'inbox'];
    document.querySelector('#route')!.textContent = title;
    for (const dispose of disposers) dispose();
    disposers = [
      register({ ...ability, permission: 'write', execute: () => 'Done.' }),
      register({
        name: 'go_to',
        description: 'Go to another screen.',
        permission: 'read',
        inputSchema: {
          type: 'object',
          properties: { route: { type: 'string', enum: Object.keys(ROUTES) } },
          required: ['route'],
        },
        execute: ({ route }) => navigateTo(String(route)),
      }),
    ];
  }

  function navigateTo(route: string) {
    history.pushState(null, '', `/hostile/router/${route}`);
    renderRoute();
    return `Now on ${route}.`;
  }

  addClickListener('[data-route]', (link) => navigateTo(link.dataset.route!));
  addEventListener('popstate', renderRoute);
  renderRoute();
}
