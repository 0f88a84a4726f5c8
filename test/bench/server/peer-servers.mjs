// Copied into the peers' directory and run there, so that it imports their packages.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { stepCountIs, streamText } from 'ai';
import { z } from 'zod';

const [peerName, modelUrl, backendUrl] = process.argv.slice(2);
const model = createOpenAICompatible({ name: 'mock', baseURL: modelUrl })('mock');
const description = 'Where one order is now.';
const schema = z.object({ order_id: z.string() });
const execute = async ({ order_id }) =>
  (await fetch(`${backendUrl}/orders/${encodeURIComponent(order_id)}`)).json();

const listeners = {
  async CopilotKit() {
    const { BuiltInAgent, CopilotRuntime } = await import('@copilotkit/runtime/v2');
    const { createCopilotNodeListener } = await import('@copilotkit/runtime/v2/node');
    const tools = [{ name: 'order_status', description, parameters: schema, execute }];
    const runtime = new CopilotRuntime({
      agents: { default: new BuiltInAgent({ model, tools, maxSteps: 5 }) },
    });
    return createCopilotNodeListener({ runtime, basePath: '/api' });
  },
  'bare AI SDK': () => async (request, response) => {
    const { messages } = await json(request);
    const tools = { order_status: { description, inputSchema: schema, execute } };
    streamText({ model, messages, tools, stopWhen: stepCountIs(5) }).pipeUIMessageStreamToResponse(response);
  },
};

const server = createServer(await listeners[peerName]()).listen(0, '127.0.0.1', () =>
  process.send(server.address().port),
);
