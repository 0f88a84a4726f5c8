// Every hostile page has `window.hostile`, and the abilities `count` (no confirmation) and `add_note` (confirmed).
import { setupBodySwap } from './body-swap.ts';
import { setupFocusTrap, setupNativeModal } from './dialogs.ts';
import { setupKeyShortcuts } from './key-shortcuts.ts';
import { pageLog, withCallLogging, type RegisterAbility } from './page-log.ts';
import { setupRouter } from './router.ts';
import './style.css';

const SETUP_BY_PAGE: Record<string, (registerAbility: RegisterAbility) => void> = {
  'greedy-keys': setupKeyShortcuts,
  'focus-trap': setupFocusTrap,
  'native-modal': setupNativeModal,
  router: setupRouter,
  'body-swap': setupBodySwap,
};

Object.assign(window, { hostile: pageLog });
document.addEventListener('securitypolicyviolation', (event) =>
  pageLog.violations.push(`${event.effectiveDirective} ${event.blockedURI}`),
);

type Queue = ((syncanix: { registerAction: RegisterAbility }) => void)[];
const globals = window as unknown as { syncanix?: Queue };
globals.syncanix ||= [];
globals.syncanix.push((syncanix) => {
  const registerAbility: RegisterAbility = (ability) => syncanix.registerAction(withCallLogging(ability));
  let count = 0;
  registerAbility({
    name: 'count',
    description: 'Count one more, and give the total.',
    permission: 'read',
    execute: () => ++count,
  });
  registerAbility({
    name: 'add_note',
    description: 'Add a note to the page.',
    permission: 'write',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    execute: () => 'The note was added.',
  });
  SETUP_BY_PAGE[document.documentElement.dataset.page ?? '']?.(registerAbility);
});
