import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startDemo } from '../../support/demo.ts';
import { startBackend } from '../../support/http.ts';
import { signToken } from '../../support/server.ts';
import { createVisitor } from '../../support/visitor.ts';
import { waitUntil } from '../../support/wait.ts';

test('a later start on another port keeps the owner’s changes, and the tools still work', async () => {
  const dataDir = mkdtempSync(join(tmpdir(), 'syncanix-demo-'));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const first = await startDemo({ dataDir });
  await first.admin.patch('/settings', { allowedOrigins: [first.shop.url], assistant: { name: 'Mine' } });
  await first.admin.delete('/tools/list_products');
  await first.admin.patch('/tools/warehouse_check_stock', { enabled: false });
  await first.admin.patch('/tools/refund_order', {
    mode: 'auto',
    modeRules: null,
    quotas: null,
    title: 'Money back',
  });
  // Reserved while the first shop is still listening, so the two ports differ.
  const portReservation = await startBackend(() => {});
  await Promise.all([first.close(), portReservation.close()]);

  const { shop, server, admin, close } = await startDemo({
    dataDir,
    port: Number(new URL(portReservation.url).port),
  });
  onTestFinished(close);
  expect(await admin.get('/settings')).toMatchObject({
    allowedOrigins: [shop.url],
    assistant: { name: 'Mine' },
  });
  expect((await admin.request('GET', '/tools/list_products')).status).toBe(404);
  expect(await admin.get('/tools/warehouse_check_stock')).toMatchObject({ enabled: false });
  expect((await admin.get('/mcp-servers/warehouse/tools')).items).toHaveLength(2);

  const identity = await signToken({ sub: 'customer' }, { secret: shop.secrets.identity });
  const visitor = createVisitor(server.url, { origin: shop.url, identity });
  const { id } = await visitor.run('refund_order', { order_id: 1041, reason: 'Damaged' });
  await waitUntil(async () => (await admin.get(`/calls/${id}`)).result);
  expect(await admin.get(`/calls/${id}`)).toMatchObject({ title: 'Money back', state: 'succeeded' });
});

test('the demo ignores DATABASE_URL and the secrets in the environment', async () => {
  const env = { DATABASE_URL: 'not the demo’s', SYNCANIX_IDENTITY_SECRET: 'not the shop’s own secret' };
  const demo = await startDemo({ env });
  onTestFinished(demo.close);
  expect((await demo.admin.get('/settings')).secrets.identitySecret).toBe('stored');
});
