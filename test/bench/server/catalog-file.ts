// Changes to a whole import: through the admin API, and through a catalog file with a variable.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../../support/process.ts';
import { importTools, startBenchServer } from '../bench-server.ts';
import { getMedian, measureMs, options, reportGrowth, runSequentially } from '../figures.ts';

const measureMedian = async (operation: (index: number) => Promise<unknown>) =>
  getMedian(await runSequentially(options.runs, (index) => measureMs(() => operation(index))));

async function measureImport(toolCount: number) {
  const server = await startBenchServer();
  await importTools(server, toolCount);
  async function runCommand(args: string[], env: object = {}) {
    const { code, output } = await runCli([...args, '--data', server.dataDir], env);
    assert.equal(code, 0, output);
    return output;
  }

  const ruleMs = await measureMedian((index) =>
    server.admin.patch('/openapi/api', { rule: { scopes: [`scope${index}`] } }),
  );
  let text = '';
  const exportMs = await measureMedian(async () => (text = await runCommand(['export'])));
  const path = join(server.dataDir, 'catalog.yaml');
  writeFileSync(path, text.replace('baseUrl: /api', 'baseUrl: ${API_URL}'));
  const applyMs = await measureMedian(async (index) => {
    const output = await runCommand(['apply', path], { API_URL: `/api${index}` });
    assert(output.includes(`Saved ${toolCount + 1} changes`), output.slice(-500));
  });
  await server.close();
  return {
    'Saving a rule for a whole import': ruleMs,
    '`syncanix export`': exportMs,
    '`syncanix apply`, which moves each tool to a new base URL': applyMs,
  };
}

export async function runBenchmark() {
  reportGrowth({ '10 tools': await measureImport(10), '1,124 tools': await measureImport(1_124) });
}
