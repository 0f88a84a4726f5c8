import { sendJson } from '../http.ts';
import { getBinding, listBlocks, readAnthropicPrompt } from './anthropic-prompt.ts';
import { ANTHROPIC_RULES } from './anthropic-rules.ts';
import type { Provider } from './provider.ts';
import { createDigest } from './signer.ts';
import { openEventStream, splitInHalf, USAGE, writeEvent } from './wire.ts';

/** Anthropic's Messages API, with a model that binds its thinking to the prefix. */
export const anthropic: Provider = {
  model: 'anthropic:claude-opus-5-5',
  basePath: '/v1',
  path: /^\/messages$/,
  rules: ANTHROPIC_RULES,
  overflow: {
    source: { report: 'https://github.com/stackblitz/bolt.new/issues/2449' },
    describe: (tokenCount, limit) => ({
      message: `prompt is too long: ${tokenCount} tokens > ${limit} maximum`,
    }),
  },
  createCallId: (serial) => `toolu_01${String(serial).padStart(22, '0')}`,
  readPrompt: readAnthropicPrompt,

  sendError(response, { status, message }) {
    const type = status < 500 ? 'invalid_request_error' : 'api_error';
    sendJson(response, { type: 'error', error: { type, message }, request_id: 'req_mock' }, status);
  },

  async streamReply(response, { deltas, calls, reasoning, isTruncated }, { body, signer }) {
    let index = -1;
    const startBlock = (content_block: object) =>
      writeEvent(response, 'content_block_start', { index: ++index, content_block });
    const writeDelta = (delta: object) => writeEvent(response, 'content_block_delta', { index, delta });
    const stopBlock = () => writeEvent(response, 'content_block_stop', { index });

    openEventStream(response);
    writeEvent(response, 'message_start', {
      message: { id: 'msg_mock', role: 'assistant', model: body.model, usage: { input_tokens: USAGE.input } },
    });
    if (reasoning !== false && body.thinking?.type !== 'disabled') {
      // As in the API, the block is signed but empty unless the request asks for a summary.
      const thinking = body.thinking?.display === 'summarized' ? reasoning : '';
      const claims = { ...getBinding(body, listBlocks(body)), thinking: createDigest(thinking) };
      startBlock({ type: 'thinking', thinking: '', signature: '' });
      if (thinking) writeDelta({ type: 'thinking_delta', thinking });
      writeDelta({ type: 'signature_delta', signature: signer.sign(claims) });
      stopBlock();
    }
    let deltaCount = 0;
    for await (const text of deltas) {
      if (!deltaCount++) startBlock({ type: 'text', text: '' });
      writeDelta({ type: 'text_delta', text });
    }
    if (deltaCount) stopBlock();
    for (const { id, name, json } of calls) {
      startBlock({ type: 'tool_use', id, name, input: {} });
      for (const partial_json of splitInHalf(json)) writeDelta({ type: 'input_json_delta', partial_json });
      stopBlock();
    }
    const stop_reason = isTruncated ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn';
    writeEvent(response, 'message_delta', { delta: { stop_reason }, usage: { output_tokens: USAGE.output } });
    writeEvent(response, 'message_stop');
    response.end();
  },
};
