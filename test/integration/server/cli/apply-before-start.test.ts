import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAssistant } from '../../../support/assistant.ts';
import { runCli } from '../../../support/process.ts';

test('a description applied before the first start keeps an approval from release 0.1.0', async () => {
  const { server, admin, visit } = await startAssistant();
  const { dataDir, env, services } = server;
  await admin.put('/tools/refund', {
    kind: 'http',
    description: 'Refunds.',
    permission: 'financial',
    request: { method: 'POST', url: '/refund' },
  });
  const call = await (await visit()).run('refund');
  await services.ledger.reevaluateWaitingCalls();
  const { data } = await services.store.db.selectFrom('calls').select('data').executeTakeFirstOrThrow();
  const legacyData = JSON.stringify({ ...JSON.parse(data), requestFingerprint: undefined });
  await services.store.db.updateTable('calls').set({ data: legacyData }).execute();
  await server.stop();

  const path = join(dataDir, 'catalog.yaml');
  const { output } = await runCli(['export', '--data', dataDir], env);
  writeFileSync(path, output.replace('Refunds.', 'Refunds an order.'));
  expect((await runCli(['apply', path, '--data', dataDir], env)).output).toContain('Saved 1 change.');

  const upgraded = await startAssistant({ dataDir, env });
  expect((await upgraded.admin.post(`/calls/${call.id}/approve`, {})).state).toBe('ready');
});
