import type { JsonObject } from '../../protocol/json.ts';
import type { Page } from '../../protocol/wire/commands.ts';
import type { Snapshot } from '../catalog/snapshot.ts';
import { prepareQuery } from '../platform/database/prepared.ts';
import type { Transaction } from '../platform/database/store.ts';
import type { Tables } from '../platform/database/tables.ts';
import { generateId } from '../platform/digest.ts';
import { BYTES_PER_POINT, getToolSearchPoints } from '../platform/limits/pacer.ts';
import type { Requester } from '../platform/limits/requesters.ts';
import type { ConversationUpdate } from '../platform/pubsub.ts';
import type { DeferringCheck } from '../tools/validation/argument-checker.ts';
import { storeAbilityList } from './ability-lists.ts';
import { CallRepository } from './call-repository.ts';
import type { ConversationQuotas } from './conversation-quotas.ts';
import {
  parseConversationState,
  serializeConversationState,
  type ConversationState,
} from './conversation-state.ts';
import type { Entry, EntryData } from './entries.ts';
import type { PolicyContext } from './policy-context.ts';
import { serializeEntry } from './stored-entry.ts';
import { diffPage, splitPage, type LoadedPage, type PageReference } from './stored-page.ts';
import { TransactionCost } from './transaction-cost.ts';
import { MAX_TRANSCRIPT_PAGE_BYTES, toItems } from './transcript.ts';
import { Turn } from './turn-state.ts';
import type { Identity } from './visitors/identity.ts';
import { parseVisitorClaims } from './visitors/visitors.ts';

/** A conversation's row, joined with its visitor's. */
export type ConversationRow = Tables['conversations'] &
  Pick<Tables['visitors'], 'user_id' | 'claims' | 'revoked'>;

export interface ConversationTransactionOptions {
  tx: Transaction;
  /** Locked in `tx`. */
  row: ConversationRow;
  storedPage: LoadedPage | undefined;
  identity: Identity | undefined;
  lockSnapshot(): Promise<Snapshot>;
  checkSchema: DeferringCheck;
  bindQuotas(conversation: ConversationTransaction): ConversationQuotas;
}

const insertEntry = prepareQuery((db, row: Tables['entries']) => db.insertInto('entries').values(row));
/** Not an update, since retention may have deleted the row. */
const upsertEntry = prepareQuery((db, row: Tables['entries']) =>
  db
    .insertInto('entries')
    .values(row)
    .onConflict((conflict) =>
      conflict.columns(['conversation_id', 'seq']).doUpdateSet(({ ref }) => ({
        rev: ref('excluded.rev'),
        at: ref('excluded.at'),
        data: ref('excluded.data'),
      })),
    ),
);

/** A null `page` or `ability_list_id` leaves that column unchanged. */
const updateConversation = prepareQuery(
  (db, { id, page, ability_list_id, ...columns }: Omit<Tables['conversations'], 'visitor_id'>) =>
    db
      .updateTable('conversations')
      .set(({ fn, val }) => ({
        ...columns,
        page: fn.coalesce(val(page), 'page'),
        ability_list_id: fn.coalesce(val(ability_list_id), 'ability_list_id'),
      }))
      .where('id', '=', id),
);

/**
 * One conversation, locked for one database transaction. `Conversations.update` creates and saves it. Every write to
 * the conversation, its entries or its calls goes through one, except erasure, retention and the fingerprint backfill.
 */
export class ConversationTransaction {
  readonly tx: Transaction;
  readonly id: string;
  readonly visitorId: string;
  /** Null for a guest. */
  readonly userId: string | null;
  /** The visitor has signed out. */
  readonly isVisitorRevoked: boolean;
  /** The identity that came with the originating command, if it is the conversation's user and has not expired. */
  readonly identity: Identity | undefined;
  /** The timestamp of everything that this transaction does. */
  readonly now = Date.now();
  readonly cost = new TransactionCost();
  readonly turn: Turn;
  readonly calls: CallRepository;
  readonly quotas: ConversationQuotas;

  readonly #options: ConversationTransactionOptions;
  /** Its `turn` stays as it was loaded. `this.turn` has the current one. */
  readonly #state: ConversationState;
  readonly #writtenEntries: Tables['entries'][] = [];
  #snapshot: Promise<Snapshot> | undefined;
  #activePage: LoadedPage | undefined;
  #baseRevision: number;
  #hasNewRevision = false;

  constructor(options: ConversationTransactionOptions) {
    const { tx, row, storedPage, identity } = options;
    this.#options = options;
    this.#state = parseConversationState(row);
    this.#activePage = storedPage;
    this.#baseRevision = row.rev;
    this.tx = tx;
    this.id = row.id;
    this.visitorId = row.visitor_id;
    this.userId = row.user_id;
    this.isVisitorRevoked = !!row.revoked;
    this.identity = identity?.user === row.user_id && identity.expiresAt > this.now ? identity : undefined;
    this.turn = new Turn(this.#state.turn);
    this.calls = new CallRepository(tx, row.id, this.cost);
    this.quotas = options.bindQuotas(this);
    this.cost.addProcessedBytes((row.page?.length ?? 0) + (storedPage?.abilityList?.json.length ?? 0));
  }

  /** Who is charged for this transaction. A row from release 0.1.0 has no requester until the next command. */
  get requester(): Requester {
    return this.#state.requester ?? this.visitorId;
  }

  get lastSeq(): number {
    return this.#state.lastSeq;
  }

  get activeTab(): string {
    return this.#state.activeTab;
  }

  /** The page of the active tab. */
  get page(): Page | undefined {
    return this.#activePage?.page;
  }

  get pageReference(): PageReference | undefined {
    return this.#activePage?.reference;
  }

  setRequester(requester: Requester): void {
    this.#state.requester = requester;
  }

  /** Sets the title, unless the conversation already has one. */
  setDefaultTitle(title: string): void {
    this.#state.title ||= title;
  }

  clearTitle(): void {
    this.#state.title = '';
  }

  /** Returns the current catalog, which is locked against changes until this transaction ends. */
  getSnapshot(): Promise<Snapshot> {
    this.#snapshot ??= this.#options.lockSnapshot();
    return this.#snapshot;
  }

  /**
   * Returns the visitor's inputs to policy. The overrides are not stored.
   * @param overrides.page Defaults to the page of the active tab.
   * @param overrides.claims Defaults to the claims of the visitor's latest token.
   */
  getPolicyContext(overrides: { page?: Page; claims?: JsonObject } = {}): PolicyContext {
    const { page = this.page, claims = parseVisitorClaims(this.#options.row) } = overrides;
    return { page, visitor: { claims, context: page?.context ?? {} } };
  }

  /** Makes `tab` the active tab. An undefined `page` keeps the current page. */
  setActiveTab(tab: string, page: Page | undefined): void {
    this.#state.activeTab = tab;
    if (!page) return;
    this.#activePage = splitPage(page);
    this.turn.endPageWait();
  }

  /** Replaces the page only if `tab` is the active tab. */
  updatePage(tab: string, page: Page | undefined): void {
    if (tab === this.activeTab) this.setActiveTab(tab, page);
  }

  /** Returns an upper bound on the bytes that saving the changed page adds to the database. */
  getPageChangeBytes(): number {
    const { addedBytes, abilityList } = diffPage(this.#options.storedPage?.reference, this.#activePage);
    return addedBytes + Buffer.byteLength(abilityList?.json ?? '');
  }

  discardPageChange(): void {
    this.#activePage = this.#options.storedPage;
  }

  /** Throws an `ApiError` if `argsJson` does not match `schema`. An expensive check defers the transaction. */
  assertMatchesSchema(schema: JsonObject, argsJson: string): void {
    this.cost.addProcessedBytes(argsJson.length);
    this.#options.checkSchema(this.requester, schema, argsJson);
  }

  /** Adds the cost of one search of the page's abilities. */
  recordToolSearch(): void {
    const points = getToolSearchPoints(this.#activePage?.abilityList?.json ?? '');
    this.cost.addProcessedBytes(points * BYTES_PER_POINT);
  }

  /** Returns the next sequence number. Entries and calls share one sequence, which orders the transcript. */
  allocateSeq(): number {
    this.#state.lastSeq += 1;
    return this.#state.lastSeq;
  }

  /** Returns this transaction's revision number. Changed rows carry it, so that event streams can find them. */
  allocateRevision(): number {
    this.#hasNewRevision = true;
    return this.#baseRevision + 1;
  }

  /** Leaves `count` revision numbers unused. Call it before any write. */
  skipRevisions(count: number): void {
    this.#baseRevision += count;
  }

  /** Returns the size of the stored entry in bytes. */
  async appendEntry(entry: EntryData, id = generateId(), seq = this.allocateSeq()): Promise<number> {
    const row = this.#buildEntryRow(entry, id, seq);
    await insertEntry(this.tx, row);
    this.#writtenEntries.push(row);
    const rowBytes = Buffer.byteLength(row.data);
    this.cost.recordInsert(rowBytes);
    return rowBytes;
  }

  /** Replaces an entry of `previousBytes` that has no transcript item, such as a request that had no reply yet. */
  async replaceEntry(entry: Entry, previousBytes: number): Promise<void> {
    const row = this.#buildEntryRow(entry, entry.id, entry.seq);
    await upsertEntry(this.tx, row);
    this.#writtenEntries.push(row);
    this.cost.recordUpdate(Buffer.byteLength(row.data), previousBytes);
  }

  #buildEntryRow(entry: EntryData, id: string, seq: number): Tables['entries'] {
    const rev = this.allocateRevision();
    return { conversation_id: this.id, id, seq, rev, at: this.now, data: serializeEntry(entry) };
  }

  /** Writes the conversation's row if it changed, and publishes the new revision if there is one. */
  async save(): Promise<void> {
    const { row, storedPage } = this.#options;
    const columns = serializeConversationState({ ...this.#state, turn: this.turn.state });
    const pageChange = diffPage(storedPage?.reference, this.#activePage);
    // Clients display whether the conversation is busy.
    if ((columns.wake_at === null) !== (row.wake_at === null)) this.allocateRevision();
    const hasStateChanged = columns.data !== row.data || columns.wake_at !== row.wake_at;
    if (!this.#hasNewRevision && !hasStateChanged && !pageChange.json && !pageChange.abilityList) return;

    this.cost.addStoredBytes(pageChange.addedBytes);
    if (pageChange.abilityList && (await storeAbilityList(this.tx, pageChange.abilityList)))
      this.cost.recordInsert(Buffer.byteLength(pageChange.abilityList.json));
    const rev = this.#baseRevision + (this.#hasNewRevision ? 1 : 0);
    await updateConversation(this.tx, {
      id: this.id,
      ...columns,
      rev,
      updated_at: this.#hasNewRevision ? this.now : row.updated_at,
      page: pageChange.json ?? null,
      ability_list_id: pageChange.abilityList?.id ?? null,
    });
    if (!this.#hasNewRevision) return;
    this.tx.publish(`conversation:${this.id}`, {
      type: 'changed',
      conversationUpdate: this.#buildUpdate(rev),
    });
    this.tx.publish('conversations');
  }

  /**
   * Returns undefined if event streams must read the revision from the database: it is too large for one event, or
   * it changes `overBudgetDay`, which needs a new `setup` event.
   */
  #buildUpdate(rev: number): ConversationUpdate | undefined {
    const { wakeAt, overBudgetDay } = this.turn.state;
    const callRows = this.calls.listWrittenRows();
    const totalLength = [...this.#writtenEntries, ...callRows].reduce(
      (sum, { data }) => sum + data.length,
      0,
    );
    if (totalLength > MAX_TRANSCRIPT_PAGE_BYTES || overBudgetDay !== this.#state.turn.overBudgetDay)
      return undefined;
    return { rev, busy: wakeAt !== null, items: toItems(this.#writtenEntries, callRows) };
  }
}
