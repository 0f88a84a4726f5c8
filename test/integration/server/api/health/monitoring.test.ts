import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { createToolCallReply } from '../../../../support/model.ts';
import { ADMIN_TOKEN, signToken } from '../../../../support/server.ts';

test('metrics require the admin token, and neither they nor the log contain visitor text or secrets', async () => {
  const { model, server, visit } = await startAssistant();
  const identity = await signToken({ sub: 'a' });
  const visitor = await visit({ identity, abilities: [createAbility('count', { permission: 'read' })] });
  model.enqueueReplies(createToolCallReply('count', { of: 'private argument' }), 'private reply');
  await visitor.send('private question');
  await visitor.perform(await visitor.waitForCall('ready'), { state: 'succeeded', result: 'private result' });
  await visitor.waitForReply('private reply');

  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
  const metrics = await (
    await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })
  ).text();
  for (const line of [
    'calls_total{kind="ability",state="succeeded"} 1',
    'model_tokens_total{direction="input"} 200',
    'open_streams 1',
    'errors_total{code="unauthorized"} 1',
  ])
    expect(metrics).toContain(`syncanix_${line}`);
  expect(server.logs.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ tool: 'count', state: 'succeeded' }),
  );
  for (const secret of ['private', identity, visitor.state.token, ADMIN_TOKEN])
    expect(metrics + server.logs.join('')).not.toContain(secret);
});
