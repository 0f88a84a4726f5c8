// Scripts for host pages, and what tests read back from them.
import type { Page } from '@playwright/test';
import type { TestServer } from '../../support/server.ts';

/** `count` runs at once and `add_note` needs confirmation. Both record their runs in `window.ran`. */
export const ABILITIES_SCRIPT = `
  window.ran = [];
  syncanix.registerAction({ name: 'count', description: 'Counts.', permission: 'read', execute: () => ran.push('count') });
  syncanix.registerAction({
    name: 'add_note',
    description: 'Adds a note.',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    execute: ({ text }) => { ran.push(text); return { saved: text }; },
    undo: (args, result) => void ran.push('undo ' + args.text + ' ' + result.saved),
  });`;

/** Returns a script that registers an ability with permission `read`, which needs no confirmation. */
export const createReadAbilityScript = (name: string, execute: string, extraFields = ''): string =>
  `syncanix.registerAction({ name: '${name}', description: 'A test.', permission: 'read', execute: ${execute}, ${extraFields} });`;

export const getHandlerRuns = (page: Page): Promise<unknown[]> => page.evaluate('window.ran');

/** The ledger, oldest first. */
export const getLedger = async (server: TestServer): Promise<any[]> =>
  (await server.admin.get('/calls')).items.reverse();

export const getCallStates = async (server: TestServer): Promise<string[]> =>
  (await getLedger(server)).map((call: any) => call.state);

/** Creates a promise that stays pending until the test calls `release`. */
export function createLatch(): { release: () => void; released: Promise<void> } {
  const { promise, resolve } = Promise.withResolvers<void>();
  return { release: resolve, released: promise };
}

/** Returns a live array of the warnings that the widget logs in `page`. */
export function collectWarnings(page: Page): string[] {
  const lines: string[] = [];
  page.on('console', (message) => message.text().startsWith('Syncanix:') && lines.push(message.text()));
  return lines;
}
