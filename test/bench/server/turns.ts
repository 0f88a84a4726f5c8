import assert from 'node:assert';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { sendJson, startBackend } from '../../support/http.ts';
import { createToolCallReply, startModel } from '../../support/model.ts';
import { createId } from '../../support/visitor.ts';
import { measureInterleaved, formatValues, reportFigure, formatNumber, measureMs } from '../figures.ts';
import { startBenchServer } from '../bench-server.ts';
import { PEERS_DIRECTORY } from '../peers.ts';
import { connectVisitor, postJson } from './client.ts';

const VISITOR_COUNT = 32;
const TURN_COUNT = 640;
const QUESTION = 'Where is order 1042?';
const REPLY = 'Your order has left our warehouse and should be with you by the end of the week. Over.'.match(
  /\S+ ?/g,
)!;

async function startPeerServer(name: string, ...args: string[]) {
  copyFileSync(new URL('peer-servers.mjs', import.meta.url), join(PEERS_DIRECTORY, 'peer-servers.mjs'));
  const env = { COPILOTKIT_TELEMETRY_DISABLED: 'true', DO_NOT_TRACK: '1', NODE_ENV: 'production' };
  const child = fork(join(PEERS_DIRECTORY, 'peer-servers.mjs'), [name, ...args], {
    env,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const [port] = await Promise.race([once(child, 'message'), once(child, 'exit').then(() => [])]);
  assert(port, `${name} did not start.`);
  return { url: `http://127.0.0.1:${port}`, close: async () => child.kill() };
}

/** Each turn is a new visitor's first: a question, one HTTP tool call to the same backend, and a streamed reply. */
export async function runBenchmark() {
  const backend = await startBackend((_, response) => sendJson(response, { status: 'shipped' }));
  const model = await startModel(
    ({ messages }) => {
      const { role, content } = messages.at(-1);
      return role === 'tool' && content.includes('shipped')
        ? { text: REPLY }
        : createToolCallReply('order_status', { order_id: '1042' });
    },
    { isStrict: false },
  );
  const server = await startBenchServer({ ...model.env, SYNCANIX_PRIVATE_HOSTS: backend.host });
  await server.admin.put('/tools/order_status', {
    kind: 'http',
    description: 'Where one order is now.',
    permission: 'read',
    parameters: [{ name: 'order_id', required: true }],
    request: { method: 'GET', url: `${backend.url}/orders/{order_id}` },
  });
  const [copilot, bare] = await Promise.all(
    ['CopilotKit', 'bare AI SDK'].map((name) => startPeerServer(name, `${model.url}/v1`, backend.url)),
  );

  const turns = {
    async Syncanix() {
      const visitor = await connectVisitor(server.url);
      await visitor.send(QUESTION);
      // The whole reply comes once it is stored.
      const text = await visitor.events.waitForText(`"role":"assistant","text":"${REPLY.join('')}"`);
      visitor.events.close();
      return text;
    },
    CopilotKit: () =>
      postJson(`${copilot.url}/api/agent/default/run`, {
        threadId: createId(),
        runId: createId(),
        messages: [{ id: createId(), role: 'user', content: QUESTION }],
        tools: [],
        context: [],
        state: {},
        forwardedProps: {},
      }).ended,
    'bare AI SDK': () => postJson(bare.url, { messages: [{ role: 'user', content: QUESTION }] }).ended,
  };

  const createRateMeasurement = (runTurn: () => Promise<string>) => async () => {
    let remainingCount = TURN_COUNT;
    backend.received.length = model.received.length = model.requests.length = 0;
    const runVisitor = async () => {
      while (remainingCount-- > 0) assert.match(await runTurn(), /Over\./);
    };
    const ms = await measureMs(() => Promise.all(Array.from({ length: VISITOR_COUNT }, runVisitor)));
    assert.equal(backend.received.length, TURN_COUNT);
    return (TURN_COUNT / ms) * 1000;
  };
  const measurements = Object.fromEntries(
    Object.entries(turns).map(([name, runTurn]) => [name, createRateMeasurement(runTurn)]),
  );
  await measureInterleaved(measurements, 1);
  const values = await measureInterleaved(measurements);
  const { Syncanix, ...others } = values;
  const ratio = Syncanix / others.CopilotKit;
  reportFigure({
    measure: 'Turns a second, with one tool call',
    result: formatNumber(Syncanix),
    comparison: formatValues(others, '').replace(/ (,|$)/g, '$1'),
    ratio,
    target: '2x CopilotKit',
    isTargetMet: ratio >= 2,
  });
  await Promise.all([server, copilot, bare, model, backend].map((resource) => resource.close()));
}
