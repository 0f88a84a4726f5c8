import { randomUUID } from 'node:crypto';
import { sendJson } from '../http.ts';
import { GEMINI_RULES, isRealSignature, listDeclarations } from './gemini-rules.ts';
import type { PromptMessage, Provider } from './provider.ts';
import { openEventStream, USAGE, writeData } from './wire.ts';

function readPart({ role, text, thought, functionResponse }: any): PromptMessage[] {
  if (functionResponse) {
    const { content, error } = functionResponse.response;
    const result = content ?? error ?? functionResponse.response;
    return [{ role: 'tool', text: typeof result === 'string' ? result : JSON.stringify(result) }];
  }
  return text && !thought ? [{ role: role === 'model' ? 'assistant' : 'user', text }] : [];
}

/** Google's Gemini API, with a model that requires its thought signatures back. */
export const gemini: Provider = {
  model: 'google:gemini-3.8-flash',
  basePath: '/v1beta',
  path: /^\/models\/[^/]+:streamGenerateContent\?alt=sse$/,
  rules: GEMINI_RULES,
  overflow: {
    source: { report: 'https://github.com/google-gemini/gemini-cli/issues/4231' },
    describe: (tokenCount, limit) => ({
      message: `The input token count (${tokenCount}) exceeds the maximum number of tokens allowed (${limit}).`,
    }),
  },
  createCallId: (serial) => String(serial).padStart(8, 'g'),

  readPrompt(body) {
    const declarations = listDeclarations(body);
    const parts = body.contents.flatMap(({ role, parts }: any) =>
      parts.map((part: any) => ({ role, ...part })),
    );
    return {
      tools: declarations.map((tool) => ({
        name: tool.name,
        schema: tool.parametersJsonSchema ?? tool.parameters,
      })),
      messages: parts.flatMap(readPart),
      reasoningCount: parts.filter((part: any) => isRealSignature(part.thoughtSignature)).length,
      blocks: [...declarations, ...(body.systemInstruction?.parts ?? []), ...parts],
    };
  },

  sendError(response, { status: code, message }) {
    sendJson(
      response,
      { error: { code, message, status: code < 500 ? 'INVALID_ARGUMENT' : 'UNAVAILABLE' } },
      code,
    );
  },

  async streamReply(response, { deltas, calls, reasoning, isTruncated }, { signer }) {
    const thoughtSignature = reasoning === false ? undefined : signer.sign({ id: randomUUID() });
    openEventStream(response);
    for await (const text of deltas)
      writeData(response, { candidates: [{ content: { role: 'model', parts: [{ text }] } }] });
    // The signature is on the first call, or else on an empty text part at the end.
    const [firstPart = { text: '' }, ...otherParts] = calls.map(({ id, name, json }) => ({
      functionCall: { id, name, args: JSON.parse(json) },
    }));
    writeData(response, {
      candidates: [
        {
          content: { role: 'model', parts: [{ ...firstPart, thoughtSignature }, ...otherParts] },
          finishReason: isTruncated ? 'MAX_TOKENS' : 'STOP',
        },
      ],
      usageMetadata: { promptTokenCount: USAGE.input, candidatesTokenCount: USAGE.output },
    });
    response.end();
  },
};
