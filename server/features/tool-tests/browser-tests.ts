import { z } from 'zod';
import { TestResult, type BrowserTest } from '../../../protocol/admin/tool-tests.ts';
import { Outcome } from '../../../protocol/wire/result-facts.ts';
import type { BrowserRequest } from '../../../tool-runtime/relay/tool-request.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Store } from '../../platform/database/store.ts';
import { computeDigest, generateId } from '../../platform/digest.ts';
import { ApiError, parseInput } from '../../platform/errors.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { describeTestOutcome } from './describe-outcome.ts';

/** Tool tests that the owner's own browser sends. They are stored in the database, so any server can handle each step. */
export interface BrowserTests {
  /** Stores `request`, and returns a one-time link to `pageUrl` whose fragment holds the test's secret. */
  create(pageUrl: URL, request: BrowserRequest, maxDurationMs: number): Promise<BrowserTest>;
  /** Returns the test's state, with its result once it is done. Throws a 404 ApiError for an unknown `id`. */
  find(id: string): Promise<BrowserTest>;
  /** Returns the request at most once, and only if `origin` is that of the test's page. `body` is untrusted. */
  claim(origin: string, body: unknown): Promise<BrowserRequest>;
  /** Stores the result of a claimed test. `body` is untrusted. */
  settle(origin: string, body: unknown): Promise<Record<string, never>>;
  deleteExpired(): Promise<void>;
}

export interface BrowserTestDependencies {
  catalog: Catalog;
  store: Store;
  vault: Vault;
}

const CLAIM_TIMEOUT_MS = 120_000;
/** Added to the tool's maximum duration, for loading the MCP client and for reporting the result. */
const GRACE_MS = 30_000;
/** How long a finished or expired test can still be read. */
const RETENTION_MS = 300_000;

const ClaimBody = z.object({ secret: z.string().max(64) });
const SettleBody = TestResult.omit({ modelSees: true, resultCharacters: true }).extend({
  ...ClaimBody.shape,
  ...Outcome.shape,
});

function createTestNotFoundError(): ApiError {
  return new ApiError(404, 'not_found', 'There is no such test, or it was used or has expired.');
}

export function createBrowserTests({ catalog, store, vault }: BrowserTestDependencies): BrowserTests {
  // Encrypted at rest: a request can contain a visitor's token, and a response is stored without the output mapping.
  const sealPayload = (id: string, payload: unknown): string =>
    vault.seal(`tests/${id}`, JSON.stringify(payload));
  const unsealPayload = (id: string, sealed: string): unknown =>
    JSON.parse(vault.unseal(`tests/${id}`, sealed));

  async function findRow(id: string) {
    const row = await store.db
      .selectFrom('browser_tests')
      .selectAll()
      .where('id', '=', id)
      .executeTakeFirst();
    if (!row) throw createTestNotFoundError();
    return row;
  }

  /** Matches the test only while it is unexpired and in `expectedState`, so each transition happens once. */
  const buildTransitionQuery = (id: string, origin: string, expectedState: 'waiting' | 'running') =>
    store.db
      .updateTable('browser_tests')
      .where('id', '=', id)
      .where('origin', '=', origin)
      .where('state', '=', expectedState)
      .where('expires_at', '>', Date.now())
      .returning('sealed');

  return {
    async create(pageUrl, request, maxDurationMs) {
      const secret = generateId();
      const id = computeDigest(secret);
      await store.db
        .insertInto('browser_tests')
        .values({
          id,
          origin: pageUrl.origin,
          sealed: sealPayload(id, request),
          max_ms: maxDurationMs + GRACE_MS,
          state: 'waiting',
          expires_at: Date.now() + CLAIM_TIMEOUT_MS,
        })
        .execute();
      return { id, state: 'waiting', url: new URL(`#syncanix-test=${secret}`, pageUrl).href, result: null };
    },

    async find(id) {
      const row = await findRow(id);
      if (row.state === 'done')
        return { id, state: 'done', result: unsealPayload(id, row.sealed) as TestResult };
      return { id, state: row.expires_at > Date.now() ? row.state : 'expired', result: null };
    },

    async claim(origin, body) {
      const id = computeDigest(parseInput(ClaimBody, body).secret);
      const row = await buildTransitionQuery(id, origin, 'waiting')
        .set((builder) => ({
          state: 'running',
          expires_at: builder('expires_at', '+', builder.ref('max_ms')),
        }))
        .executeTakeFirst();
      if (!row) throw createTestNotFoundError();
      return unsealPayload(id, row.sealed) as BrowserRequest;
    },

    async settle(origin, body) {
      const { secret, state, result, facts, ...observed } = parseInput(SettleBody, body);
      const id = computeDigest(secret);
      const test = await findRow(id);
      if (test.state !== 'running') throw createTestNotFoundError();
      const { work } = unsealPayload(id, test.sealed) as BrowserRequest;
      const description = describeTestOutcome({ state, result, facts }, work.kind, catalog.current);
      const sealed = sealPayload(id, { ...observed, ...description });
      const row = await buildTransitionQuery(id, origin, 'running')
        .set({ state: 'done', sealed, expires_at: Date.now() })
        .executeTakeFirst();
      if (!row) throw createTestNotFoundError();
      return {};
    },

    async deleteExpired() {
      await store.db
        .deleteFrom('browser_tests')
        .where('expires_at', '<', Date.now() - RETENTION_MS)
        .execute();
    },
  };
}
