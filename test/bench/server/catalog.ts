import assert from 'node:assert';
import { rmSync } from 'node:fs';
import { spawnServer } from '../../support/process.ts';
import {
  getMedian,
  options,
  runSequentially,
  reportGrowth,
  measureMs,
  measureWarmMedian,
} from '../figures.ts';
import { importTools, startBenchServer } from '../bench-server.ts';
import { connectVisitor } from './client.ts';

const QUERIES = ['list devices', 'rack', 'cables of a site', 'tenant gro', 'circuit'];
const VISITOR = { claims: { sub: '1', plan: 'p49' }, context: {} };
/** Only its last part is true, so every part is evaluated. */
const RULE = {
  or: Array.from({ length: 50 }, (_, index) => ({ claim: 'plan', op: 'eq', value: `p${index}` })),
};

async function measureCatalog(toolCount: number) {
  const server = await startBenchServer();
  const names = await importTools(server, toolCount);
  const { admin, dataDir } = server;
  const visitor = await connectVisitor(server.url);
  const search = await measureWarmMedian(async (index) => {
    const searchReply = await visitor.command('search', { query: QUERIES[index % QUERIES.length] });
    assert(searchReply.tools.length);
  });
  visitor.events.close();
  const list = await measureWarmMedian(async () =>
    assert((await admin.get('/tools?brief=true')).items.length),
  );

  for (const name of names) await admin.patch(`/tools/${name}`, { rule: RULE });
  const rules = await measureWarmMedian(async () => {
    const { items } = await admin.post('/explain', VISITOR);
    assert.equal(items.filter(({ decision }) => decision !== 'hidden').length, toolCount);
  });

  await server.kill('SIGTERM');
  const startupTimes = await runSequentially(options.runs, async () => {
    let restartedServer;
    const ms = await measureMs(async () => {
      restartedServer = await spawnServer({ dataDir });
      assert((await fetch(`${restartedServer.url}/healthz`)).ok);
    });
    await restartedServer.kill('SIGTERM');
    return ms;
  });
  rmSync(dataDir, { recursive: true });
  return {
    'Command search': search,
    'A page of the tool list': list,
    'Explaining every tool, each with a 50-part rule': rules,
    '`syncanix serve` to ready': getMedian(startupTimes),
  };
}

export async function runBenchmark() {
  reportGrowth({ '10 tools': await measureCatalog(10), '1,124 tools': await measureCatalog(1_124) });
}
