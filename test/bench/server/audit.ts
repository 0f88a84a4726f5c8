import assert from 'node:assert';
import { DatabaseSync } from 'node:sqlite';
import { getSqlitePath } from '../../../server/platform/database/sqlite.ts';
import { createId } from '../../support/visitor.ts';
import { reportGrowth, measureMs, measureWarmMedian } from '../figures.ts';
import { startBenchServer } from '../bench-server.ts';
import { ADMIN_TOKEN } from '../../support/server.ts';
import { connectVisitor } from './client.ts';

const DAY_MS = 86_400_000;
const abilities = [{ name: 'count', description: 'Counts.', permission: 'read' }];

/** Inserts copies of a real call's row, spread over 25 days, 50 tools and 1,000 users, and one in 1,000 failed. */
function insertCallRows(dataDir: string, id: string, rowCount: number) {
  const database = new DatabaseSync(getSqlitePath(dataDir));
  const timestampSql = `${Date.now() - DAY_MS} - (${rowCount} - n) * ${(25 * DAY_MS) / rowCount}`;
  database.exec(`pragma busy_timeout = 10000; pragma cache_size = -2000000;
    with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${rowCount})
    insert into calls (id, conversation_id, visitor_id, user_id, tool, state, seq, rev, created_at, ended_at, data)
    select lower(hex(randomblob(16))), conversation_id, 'v' || (n % 1000), 'u' || (n % 1000), 'tool_' || (n % 50),
      iif(n % 1000 = 7, 'failed', 'succeeded'), -n, 0, ${timestampSql}, ${timestampSql}, data
    from numbers, calls where id = '${id}';
    insert into visitors (id, user_id, revoked, created_at)
    select distinct visitor_id, user_id, 0, ${Date.now()} from calls where id != '${id}';
    pragma wal_checkpoint(truncate)`);
  database.close();
}

async function measureAuditLog(rowCount: number) {
  let server = await startBenchServer();
  const visitor = await connectVisitor(server.url, abilities);
  const { call } = await visitor.command('run', { id: createId(), tool: 'count', args: {}, via: 'command' });
  const claim = { call: call.id, claimant: createId() };
  await visitor.command('claim', claim);
  await visitor.command('settle', { ...claim, outcome: { state: 'succeeded', result: '"ok"' } });
  visitor.events.close();
  await server.kill('SIGTERM');
  insertCallRows(server.dataDir, call.id, rowCount);
  server = await startBenchServer({}, server.dataDir);

  const measurePage = (query: string) =>
    measureWarmMedian(async () => assert((await server.admin.get(`/audit?${query}`)).items.length));
  const times = {
    'The audit log’s first page': await measurePage('type=call'),
    'A page from three weeks ago': await measurePage(
      `to=${new Date(Date.now() - 21 * DAY_MS).toISOString()}`,
    ),
    'The failures of one tool': await measurePage('tool=tool_7&state=failed'),
    'One user’s calls': await measurePage('user=u7'),
    'The chart of 30 days': await measureWarmMedian(() => server.admin.get('/statistics?days=30')),
  };

  let lineCount = 0;
  const exportMs = await measureMs(async () => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const { body } = await fetch(`${server.url}/api/audit/export?type=call&format=jsonl`, { headers });
    for await (const text of body.pipeThrough(new TextDecoderStream()))
      lineCount += text.split('\n').length - 1;
  });
  assert.equal(lineCount, rowCount + 1);
  await server.close();
  return { ...times, 'Exporting all of it': exportMs };
}

export async function runBenchmark() {
  reportGrowth({
    '10,000 calls': await measureAuditLog(10_000),
    '1,000,000 calls': await measureAuditLog(1_000_000),
  });
}
