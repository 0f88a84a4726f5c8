// Lists the widget's `call` events. The log is in localStorage, so a sign-out in one tab clears it in all.
import type { Syncanix } from '../../protocol/page-api.ts';

interface CallLogEntry {
  id: string;
  tool: string;
  args: unknown;
  states: string[];
}

interface CallLog {
  /** The account that made the calls, empty for a guest. */
  user: string;
  entries: CallLogEntry[];
}

const STORAGE_KEY = 'shop-calls';
const MAX_ENTRY_COUNT = 30;

const CALL_PATHS: [tools: RegExp, path: string][] = [
  [/_cart$|^go_to_page$/, 'Server → worker → page handler'],
  [/^warehouse_/, 'Server → worker → shop’s MCP server'],
  [
    /^(list_products|product_details|order_status|list_orders|checkout)$/,
    'Server → worker → shop’s API, with your cookie',
  ],
  [/^express_shipping$/, 'Worker → server → shop’s API, with your token'],
  [/^refund_order$/, 'Staff → server → shop’s API, with its key and a signed intent'],
];

function createElement(tag: string, ...content: (Node | string)[]) {
  const element = document.createElement(tag);
  element.append(...content);
  return element;
}

function renderEntry({ tool, args, states }: CallLogEntry) {
  const path = CALL_PATHS.find(([tools]) => tools.test(tool))?.[1] ?? 'Not one of the shop’s own tools';
  const element = createElement(
    'li',
    createElement('code', createElement('b', tool), ` ${JSON.stringify(args)}`),
    createElement('span', path),
    createElement('small', states.join(' › ').replaceAll('_', ' ')),
  );
  element.dataset.state = states.at(-1);
  return element;
}

export function mountCallPanel(syncanix: Syncanix): void {
  const panel = document.querySelector('#calls')!;
  const user = document.querySelector<HTMLElement>('script[data-user]')!.dataset.user!;

  function readEntries() {
    const log: CallLog | null = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? 'null');
    return log?.user === user ? log.entries : [];
  }

  function renderLog() {
    const entries = readEntries();
    panel.querySelector('.count')!.textContent = String(entries.length);
    panel.querySelector('ol')!.replaceChildren(...entries.map(renderEntry));
  }

  function clearLog() {
    localStorage.removeItem(STORAGE_KEY);
    renderLog();
  }

  syncanix.on('call', ({ id, tool, args, state }) => {
    let entries = readEntries();
    const existingEntry = entries.find((entry) => entry.id === id);
    if (!existingEntry) entries = [{ id, tool, args, states: [state] }, ...entries].slice(0, MAX_ENTRY_COUNT);
    // Several tabs can report the same state.
    else if (!existingEntry.states.includes(state)) {
      existingEntry.args = args;
      existingEntry.states.push(state);
    }
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ user, entries } satisfies CallLog));
    renderLog();
  });
  syncanix.on('reset', clearLog);
  addEventListener('storage', renderLog);
  addEventListener('pageshow', renderLog);
  renderLog();
}
