import { pageLog } from './page-log.ts';

/** Like many sites, it checks `event.target`, which for a field in a shadow root is the shadow host. */
export function setupKeyShortcuts(): void {
  for (const type of ['keydown', 'keypress', 'keyup'] as const)
    document.addEventListener(type, (event) => {
      if ((event.target as Element).matches('input, textarea') || event.key === 'Tab') return;
      event.preventDefault();
      pageLog.keys.push(event.key);
      if (event.key === '/') document.querySelector<HTMLElement>('#search')?.focus();
    });
}
