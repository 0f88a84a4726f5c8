import { isDeepStrictEqual } from 'node:util';
import { createToolCallReply, type ModelReply } from '../support/model.ts';
import {
  assertCallIsGrounded,
  findToolDefinition,
  listToolResults,
  readContext,
  type ToolCall,
  type ToolResult,
} from './call-checks.ts';

/** One turn of the model. It gets the page's context, yields each call for its result, and returns the answer. */
export type Script = (context: Record<string, any>) => Generator<ToolCall, string, ToolResult>;

/** Answers a model request, and is resumed with the next one. */
type Exchange<Result> = Generator<ModelReply, Result, any>;

function* sendCall(request: any, call: ToolCall): Exchange<any> {
  assertCallIsGrounded(request, call);
  return yield createToolCallReply(call.name, call.args);
}

/** Makes `call`, after loading its tool if needed. Returns the request that has its result. */
function* loadAndCall(firstRequest: any, call: ToolCall): Exchange<any> {
  const properties = findToolDefinition(firstRequest, call.name)?.parameters.properties;
  const isDefined = properties && Object.keys(call.args).every((argument) => argument in properties);
  const request = isDefined
    ? firstRequest
    : yield* sendCall(firstRequest, { name: 'search-tools', args: { names: [call.name] } });
  const nextRequest = yield* sendCall(request, call);
  // Instead of running a write whose description was cut, the server sends the whole definition.
  const [before, after] = [request, nextRequest].map((each) => findToolDefinition(each, call.name));
  return isDeepStrictEqual(before, after) ? nextRequest : yield* sendCall(nextRequest, call);
}

function* runScript(script: Script, firstRequest: any): Exchange<ModelReply> {
  let request = firstRequest;
  const turn = script(readContext(request));
  let step = turn.next();
  while (!step.done) {
    request = yield* loadAndCall(request, step.value);
    step = turn.next(listToolResults(request).at(-1)!);
  }
  return { text: step.value };
}

/** Returns the function that answers each request of one turn. It throws if a call is not grounded in its request. */
export function createResponder(script: Script): (request: any) => ModelReply {
  let exchange: Exchange<ModelReply> | undefined;
  return (request) => {
    exchange ??= runScript(script, request);
    const reply = exchange.next(request).value;
    if (!reply) throw new Error('The model got a request after its script had ended.');
    return reply;
  };
}
