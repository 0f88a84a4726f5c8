// Checks the addresses in one model reply. It reads the conversation only for an address outside the site.
import type { Settings } from '../../../protocol/admin/settings.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { AddressWarning } from '../../../protocol/wire/call-details.ts';
import { parseCallRow } from '../calls/stored-call.ts';
import { parseEntryRow } from '../stored-entry.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { listRowsBefore, loadRows, sumBytes } from '../transcript.ts';
import type { Address } from './address.ts';
import { listArgumentValues } from './argument-values.ts';
import { findAddressWarning } from './call-warning.ts';
import { findAddressSource, type AddressSource, type AddressSources } from './known-address.ts';
import { findLinks } from './links.ts';
import { collectSources } from './sources.ts';
import { getParseCost, WorkBudget } from './work-budget.ts';

export interface AddressGuard {
  /** Returns why the visitor must see the addresses in `argsJson` before the call runs, if they must. */
  checkCall(argsJson: string, inputSchema: JsonObject): Promise<AddressWarning | undefined>;
  /** Returns the link targets in `markdown` whose addresses are known, or undefined if there are none. */
  listKnownLinks(markdown: string): Promise<string[] | undefined>;
}

/** The newest part of a conversation that is searched. It does not depend on what the model's history still has. */
const SEARCHED_ROWS = { size: 1_000, maxBytes: 1_000_000 };
const MAX_WORK_BYTES = 4_000_000;

/** `pageUrl` is that of the page that the model was shown. */
export function createAddressGuard(
  conversation: ConversationTransaction,
  settings: Settings,
  pageUrl: string | undefined,
): AddressGuard {
  const { tx, id, cost } = conversation;
  const budget = new WorkBudget(MAX_WORK_BYTES);
  const siteSources = collectSources(settings, pageUrl);
  let loaded: { sources: AddressSources; latestMessage: string } | undefined;

  async function loadConversation(): Promise<NonNullable<typeof loaded>> {
    const { rows } = await listRowsBefore(tx.db, id, conversation.lastSeq + 1, SEARCHED_ROWS);
    const { entryRows, callRows } = await loadRows(tx.db, id, rows);
    cost.addProcessedBytes(sumBytes(rows));
    const entries = entryRows.map(parseEntryRow).sort((a, b) => a.seq - b.seq);
    return {
      sources: collectSources(settings, pageUrl, { entries, calls: callRows.map(parseCallRow) }),
      latestMessage: entries.findLast((entry) => entry.type === 'visitor')?.text ?? '',
    };
  }

  async function findSources(addresses: Address[]): Promise<Map<Address, AddressSource | undefined>> {
    const spentBefore = budget.spentBytes;
    const sources = new Map<Address, AddressSource | undefined>();
    for (const address of addresses) {
      const source =
        findAddressSource(address, siteSources, budget) ??
        findAddressSource(address, (loaded ??= await loadConversation()).sources, budget);
      sources.set(address, source);
    }
    cost.addProcessedBytes(budget.spentBytes - spentBefore);
    return sources;
  }

  return {
    async checkCall(argsJson, inputSchema) {
      const values = listArgumentValues(argsJson, inputSchema);
      if (values.length) cost.addProcessedBytes(getParseCost(argsJson));
      const sources = await findSources(values.flatMap(({ addresses }) => addresses));
      return findAddressWarning(values, sources, loaded?.latestMessage ?? '');
    },

    async listKnownLinks(markdown) {
      const links = findLinks(markdown, pageUrl);
      const sources = await findSources([...links.values()]);
      const knownLinks = [...links].flatMap(([target, address]) => (sources.get(address) ? target : []));
      return knownLinks.length ? knownLinks : undefined;
    },
  };
}
