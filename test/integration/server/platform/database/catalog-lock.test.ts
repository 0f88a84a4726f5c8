import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { startAssistant } from '../../../../support/assistant.ts';
import { POSTGRES_URL } from '../../../../support/postgres.ts';
import { waitUntil } from '../../../../support/wait.ts';

test.runIf(POSTGRES_URL)('a pause waits only for the transactions that began before it', async () => {
  const { server, admin } = await startAssistant();
  const { store, catalog } = server.services;
  async function countLockWaiters() {
    const { rows } = await sql`select from pg_stat_activity
      where datname = current_database() and wait_event_type = 'Lock'`.execute(store.db);
    return rows.length;
  }
  const [locked, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  onTestFinished(() => released.resolve());
  const earlierRead = store.transact(async (tx) => {
    await catalog.getLockedSnapshot(tx);
    locked.resolve();
    await released.promise;
  });
  await locked.promise;

  const save = admin.patch('/settings', { paused: true });
  await waitUntil(countLockWaiters);
  let hasRead = false;
  const laterRead = store.transact(catalog.getLockedSnapshot).finally(() => (hasRead = true));
  await waitUntil(async () => hasRead || (await countLockWaiters()) > 1);
  released.resolve();
  await Promise.all([earlierRead, save]);
  expect((await laterRead).settings.paused).toBe(true);
});
