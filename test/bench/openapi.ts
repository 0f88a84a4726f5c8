// Imports each document in --documents. Every base URL is replaced with a mock, so no real service is called.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { findSchemaProblem } from '../../server/tools/validation/validate.ts';
import { sendJson, startBackend } from '../support/http.ts';
import { createToolCallReply, startModel } from '../support/model.ts';
import { createVisitor } from '../support/visitor.ts';
import { getMedian, options, runSequentially, reportFigure, formatNumber, measureMs } from './figures.ts';
import { getLargeDocument, startBenchServer } from './bench-server.ts';
import { importCallableTools } from './callable-tools.ts';

/** What a visitor asks of NetBox, and the request that answers it. */
const QUESTIONS = [
  ['List our devices', 'GET /api/dcim/devices/'],
  ['Show me rack 4', 'GET /api/dcim/racks/{id}/'],
  ['Which sites do we have?', 'GET /api/dcim/sites/'],
  ['What IP addresses are available in prefix 4?', 'GET /api/ipam/prefixes/{id}/available-ips/'],
  ['Show all the virtual machines', 'GET /api/virtualization/virtual-machines/'],
  ['Trace the cable from interface 4', 'GET /api/dcim/interfaces/{id}/trace/'],
  ['Who are our circuit providers?', 'GET /api/circuits/providers/'],
  ['Delete VLAN 4', 'DELETE /api/ipam/vlans/{id}/'],
  ['Create a tenant called North', 'POST /api/tenancy/tenants/', { name: 'North', slug: 'north' }],
  ['Update the description of power feed 4', 'PATCH /api/dcim/power-feeds/{id}/', { description: 'Spare' }],
] as const;

/** Counted without the importer. */
const countOperations = (document: string) =>
  Object.values<object>(parse(document, { uniqueKeys: false }).paths)
    .flatMap(Object.keys)
    .filter((key) => /^(get|put|post|patch|delete|head|options|trace|query)$/.test(key)).length;

/** One import on a new server, while /healthz is polled to measure event-loop stalls. */
async function importOnce(document: string) {
  const server = await startBenchServer();
  let result: any;
  const importing = measureMs(async () => {
    result = await server.admin.post('/openapi', { name: 'api', document, baseUrl: '/api' });
  });
  let maxStallMs = 0;
  while (!(await Promise.race([importing, sleep(10)])))
    maxStallMs = Math.max(
      maxStallMs,
      await measureMs(async () => (await fetch(`${server.url}/healthz`)).text()),
    );
  const schemas: any[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await server.admin.get(`/tools?limit=500${cursor && `&cursor=${cursor}`}`);
    schemas.push(...page.items.map(({ inputSchema }) => inputSchema));
    cursor = page.nextCursor;
  }
  await server.close();
  return { ms: await importing, stall: maxStallMs, schemas, skipped: result.skipped };
}

/** The mock model calls the expected tool only if the request offers it, at once or after one search. */
async function measureToolSelection(document: string) {
  const api = await startBackend((_, response) => sendJson(response, {}));
  const model = await startModel();
  const server = await startBenchServer({ ...model.env, SYNCANIX_PRIVATE_HOSTS: api.host });
  const nameByOperation = await importCallableTools(server.admin, document, api.url);

  let correctCount = 0;
  for (const [question, operation, extraArgs] of QUESTIONS) {
    const name = nameByOperation.get(operation)!;
    const args = { ...(operation.includes('{id}') && { id: 4 }), ...extraArgs };
    const createModelStep = (fallback: any) => () => {
      if (api.received.length) return 'Done.';
      return model.getToolNames().includes(name) ? createToolCallReply(name, args) : fallback;
    };
    model.enqueueReplies(
      createModelStep(createToolCallReply('search-tools', { query: question })),
      createModelStep('Done.'),
    );
    const visitor = createVisitor(server.url);
    await visitor.connect();
    await visitor.send(question);
    await visitor.waitForReply('Done.');
    visitor.disconnect();
    const sent = api.received.splice(0).map(({ method, url }) => `${method} ${url}`);
    if (sent.join() === operation.replace('{id}', '4')) correctCount++;
    else console.log(`Missed: ${question} ${model.getToolResults().at(-1)?.slice(0, 600)}`);
  }
  await Promise.all([server.close(), model.close(), api.close()]);
  reportFigure({
    measure: 'Questions over NetBox whose tool a mock model was shown or found, and called',
    result: `${correctCount} of ${QUESTIONS.length}`,
  });
}

export async function runBenchmark() {
  const { documents: directory } = options;
  const documents = directory
    ? readdirSync(directory)
        .filter((name) => /\.(json|ya?ml)$/.test(name))
        .map((label) => ({ label, document: readFileSync(join(directory, label), 'utf8') }))
    : [getLargeDocument()];
  let [imported, operationCount] = [0, 0];

  for (const { label, document } of documents) {
    const operations = countOperations(document);
    const isLarge = operations >= 1_000;
    const runs = await runSequentially(isLarge ? options.runs : 1, () => importOnce(document));
    const [{ schemas, skipped }] = runs;
    if (schemas.length + skipped.length !== operations) throw new Error(`${label}: operations are missing`);
    const schemaProblem = schemas.map(findSchemaProblem).find(Boolean);
    if (schemaProblem) throw new Error(`${label}: invalid inputSchema. ${schemaProblem}`);
    [imported, operationCount] = [imported + schemas.length, operationCount + operations];
    console.log(`${label}: ${schemas.length} of ${operations}`);
    for (const { operation, reason } of skipped) console.log(`  ${operation}: ${reason}`);
    if (!isLarge) continue;

    const [ms, maxStallMs] = [
      getMedian(runs.map((item) => item.ms)),
      getMedian(runs.map((item) => item.stall)),
    ];
    const name = `${operations.toLocaleString('en')} operations (${label})`;
    reportFigure({
      measure: `Import of ${name}`,
      result: `${formatNumber(ms / 1_000)} s`,
      target: 'under 10 s',
      isTargetMet: ms < 10_000,
    });
    reportFigure({
      measure: 'Longest wait of another request during that import',
      result: `${formatNumber(maxStallMs)} ms`,
    });
  }
  reportFigure({
    measure: `OpenAPI operations imported, of ${documents.map(({ label }) => label).join(', ')}`,
    result: `${imported.toLocaleString('en')} of ${operationCount.toLocaleString('en')} (${formatNumber((100 * imported) / operationCount)}%)`,
    target: 'at least 98%',
    isTargetMet: imported / operationCount >= 0.98,
  });
  const large = getLargeDocument();
  if (large.label === 'NetBox') await measureToolSelection(large.document);
}
