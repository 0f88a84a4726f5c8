// The mock model and an ordinary visitor whose latency is measured. A worker thread isolates them from the load generator.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { once } from 'node:events';
import { startModel, writeChunk } from '../support/model.ts';
import { createVisitor } from '../support/visitor.ts';
import { waitUntil } from '../support/wait.ts';
import { getVisitorWords } from '../support/user-message.ts';

const QUESTION = 'Find order 1042';
const SLOW_REPLY_MS = 2_000;
const TURN_INTERVAL_MS = 100;
const TURNS_PER_VISITOR = 10;

const findOrder = {
  name: 'find_order',
  description: 'Finds an order.',
  permission: 'read',
  inputSchema: {
    type: 'object',
    properties: { id: { type: 'string', pattern: '^\\d+$' } },
    required: ['id'],
  },
};

/** The tokens that the model billed, by the first word of the visitor's message. */
let billedTokens: Record<string, number> = {};

const model = await startModel(
  async (request, response) => {
    model.requests.length = model.received.length = 0;
    const firstMessage = getVisitorWords(request.messages[1].content);
    if (firstMessage === QUESTION)
      return request.messages.at(-1).role === 'tool'
        ? 'Found.'
        : { calls: [{ name: 'find_order', args: { id: '1042' } }] };

    const usage = {
      prompt_tokens: Math.ceil(JSON.stringify(request).length / 4),
      completion_tokens: request.max_tokens,
    };
    const [sender] = firstMessage.split(' ', 1);
    billedTokens[sender] = (billedTokens[sender] ?? 0) + usage.prompt_tokens + usage.completion_tokens;
    await sleep(SLOW_REPLY_MS);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    writeChunk(response, { content: 'Done.' }, 'stop', usage);
    response.end('data: [DONE]\n\n');
  },
  { isStrict: false },
);

/** One message, one tool call and the reply. Returns the longest wait for the server, and the total duration. */
async function runTurn(visitor) {
  const times = [performance.now()];
  const replyCount = visitor.getMessageTexts().length + 2;
  await visitor.send(QUESTION);
  times.push(performance.now());
  const call = await visitor.waitForCall('ready');
  times.push(performance.now());
  await visitor.perform(call);
  times.push(performance.now());
  await waitUntil(() => visitor.getMessageTexts().length === replyCount);
  times.push(performance.now());
  return {
    stallMs: Math.max(...times.slice(1).map((time, index) => time - times[index])),
    turnMs: times[4] - times[0],
  };
}

async function chatUntilAborted(url: string, signal: AbortSignal) {
  const turns = [];
  for (let index = 0; !signal.aborted; index++) {
    const visitor = createVisitor(url, {
      address: `198.51.100.${1 + (index % 250)}`,
      abilities: [findOrder],
    });
    await visitor.connect();
    for (let count = 0; count < TURNS_PER_VISITOR && !signal.aborted; count++) {
      turns.push(await runTurn(visitor));
      if (turns.length === 1) parentPort.postMessage('chatting');
      await sleep(TURN_INTERVAL_MS);
    }
    visitor.disconnect();
  }
  // The first turn loads the provider and compiles code, before any load begins.
  return turns.slice(1);
}

parentPort.postMessage(model.env);
for (;;) {
  const [url] = await once(parentPort, 'message');
  billedTokens = {};
  const stop = new AbortController();
  const stopped = once(parentPort, 'message').then(() => stop.abort());
  const outcome = await chatUntilAborted(url, stop.signal).then(
    (turns) => ({ turns }),
    (error) => ({ turns: [], failure: error.message }),
  );
  await stopped;
  parentPort.postMessage({ ...outcome, billedTokens });
}
