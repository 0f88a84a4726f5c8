import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openCore } from '../../../../../server/app/core.ts';
import { markMoved } from '../../../../../server/platform/database/restore-marks.ts';
import { getSqlitePath } from '../../../../../server/platform/database/sqlite.ts';
import { closeAfterTest } from '../../../../support/assistant.ts';
import { startModel } from '../../../../support/model.ts';
import { createDatabase, runSql } from '../../../../support/postgres.ts';
import { RELEASE_SECRET_KEY, RELEASES_DIRECTORY } from '../../../../support/releases.ts';
import { signToken, startTestServer } from '../../../../support/server.ts';
import { createCookieClient, PASSWORD } from '../../../../support/team.ts';
import { createVisitor } from '../../../../support/visitor.ts';

async function restoreFixture(fixtureDirectory: string) {
  const dataDir = mkdtempSync(join(tmpdir(), 'syncanix-'));
  const database = await createDatabase();
  onTestFinished(async () => {
    await database?.drop();
    rmSync(dataDir, { recursive: true });
  });
  if (database)
    await runSql(readFileSync(join(fixtureDirectory, 'postgres.sql'), 'utf8'), database.env.DATABASE_URL);
  else copyFileSync(getSqlitePath(fixtureDirectory), getSqlitePath(dataDir));
  const fixture = JSON.parse(
    readFileSync(join(fixtureDirectory, database ? 'postgres.json' : 'sqlite.json'), 'utf8'),
  );
  const SYNCANIX_PUBLIC_URL = fixture.replies['/settings'].publicUrl;
  return {
    dataDir,
    env: { ...database?.env, SYNCANIX_PUBLIC_URL, SYNCANIX_SECRET_KEY: RELEASE_SECRET_KEY },
    facts: fixture,
  };
}

test.each(readdirSync(RELEASES_DIRECTORY))(
  'a database of release %s opens with all its data, and accepts writes',
  async (version) => {
    const { dataDir, env, facts: fixture } = await restoreFixture(join(RELEASES_DIRECTORY, version));
    // At the current time, expiry and retention would delete the fixture's data.
    vi.useFakeTimers({ toFake: ['Date'], now: fixture.at, shouldAdvanceTime: true });
    onTestFinished(() => {
      vi.useRealTimers();
    });
    // Releases after 0.1.0 store a fingerprint, by which this copy would be detected as a restore.
    if (version !== '0.1.0') {
      await using core = await openCore({ dataDir, env });
      await markMoved(core.store.db);
    }
    const model = closeAfterTest(await startModel());
    const server = closeAfterTest(await startTestServer({ dataDir, env: { ...env, ...model.env } }));

    for (const [path, reply] of Object.entries(fixture.replies))
      expect(await server.admin.get(path), path).toMatchObject(reply);
    const { credentials, catalog } = server.services;
    const { fields } = await credentials.getCredential({
      snapshot: catalog.current,
      name: 'shop',
      origin: fixture.api,
    });
    expect(fields).toMatchObject([{ value: 'Bearer the-shop-token' }]);

    const owner = createCookieClient(server.url);
    await owner.request('POST', '/session', { email: 'owner@example.com', password: PASSWORD });
    expect((await owner.request('POST', `/calls/${fixture.waiting}/reject`, {})).body.state).toBe('denied');

    const { token, conversation, claims } = fixture;
    const visitor = createVisitor(server.url, { token, conversation, identity: await signToken(claims) });
    onTestFinished(visitor.disconnect);
    await visitor.connect();
    await visitor.send('Thanks');
    await visitor.waitForReply('Done.');
    expect(visitor.getMessageTexts()).toEqual(['Where is order 1042?', 'It has shipped.', 'Thanks', 'Done.']);
    expect(model.getToolResults()).toEqual([expect.stringContaining('shipped')]);
  },
);
