import type { CallOutcome } from '../../protocol/calls.ts';
import { HttpTool } from '../../protocol/tools/http.ts';
import { buildHttpToolRequest } from '../../server/tools/executors/http.ts';
import { sendHttp } from '../../tool-runtime/http/send.ts';

export interface ReplyOptions {
  status?: number;
  /** The Content-Type header. */
  type?: string;
  headers?: Record<string, string>;
  /** Fields of the tool's record, and of its `request`. */
  tool?: object;
  request?: object;
  args?: Record<string, unknown>;
  secrets?: string[];
  isRedirected?: boolean;
}

/** Returns the outcome of an HTTP tool's call that is answered with `body`, without any I/O. An object is sent as JSON. */
export function readReply(body: unknown, options: ReplyOptions = {}): Promise<CallOutcome> {
  const { status = 200, type, headers, args = {}, secrets = [], isRedirected = false } = options;
  const request = { method: 'GET', url: 'https://api.example/items', ...options.request };
  const tool = HttpTool.parse({ kind: 'http', description: 'A tool.', request, ...options.tool });
  const bytes = Buffer.from(Buffer.isBuffer(body) || typeof body === 'string' ? body : JSON.stringify(body));
  const response = new Response(bytes, {
    status,
    headers: { ...(type && { 'content-type': type }), ...headers },
  });
  Object.defineProperty(response, 'redirected', { value: isRedirected });
  return sendHttp(buildHttpToolRequest({ tool, args, user: 'ada', callId: 'call' }), {
    secrets,
    isStillAllowed: async () => true,
    fetch: async () => response,
  });
}
