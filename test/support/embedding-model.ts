// A mock of OpenAI's and Gemini's embedding endpoints, which rejects what their documentation forbids.
// https://platform.openai.com/docs/api-reference/embeddings/create
// https://ai.google.dev/api/embeddings
import { z } from 'zod';
import { sendJson, startBackend } from './http.ts';

const API_KEY = 'embedding-test-key';
const MODEL = 'mock-embedding';

const Text = z
  .string()
  .min(1)
  .refine((text) => text.isWellFormed());
const OpenAiRequest = z.strictObject({
  model: z.literal(MODEL),
  input: z.array(Text).min(1).max(2_048),
  encoding_format: z.literal('float').optional(),
});
const GeminiRequest = z.strictObject({
  model: z.literal(`models/${MODEL}`),
  content: z.strictObject({ role: z.string().optional(), parts: z.tuple([z.strictObject({ text: Text })]) }),
  taskType: z.enum(['RETRIEVAL_QUERY', 'RETRIEVAL_DOCUMENT']).optional(),
});
const GeminiBatch = z.strictObject({ requests: z.array(GeminiRequest).min(1).max(100) });

interface Endpoint {
  schema: z.ZodType<string[]>;
  createReply(vectors: number[][]): object;
}

export const TOKENS_PER_TEXT = 7;

const ENDPOINTS: Record<string, Endpoint> = {
  '/v1/embeddings': {
    schema: OpenAiRequest.transform(({ input }) => input),
    createReply: (vectors) => ({
      data: vectors.map((embedding, index) => ({ object: 'embedding', index, embedding })),
      usage: { prompt_tokens: TOKENS_PER_TEXT * vectors.length },
    }),
  },
  [`/v1/models/${MODEL}:embedContent`]: {
    schema: GeminiRequest.transform(({ content }) => [content.parts[0].text]),
    createReply: ([values]) => ({ embedding: { values } }),
  },
  [`/v1/models/${MODEL}:batchEmbedContents`]: {
    schema: GeminiBatch.transform(({ requests }) => requests.map(({ content }) => content.parts[0].text)),
    createReply: (vectors) => ({ embeddings: vectors.map((values) => ({ values })) }),
  },
};

/** Each of `topics` is one dimension, which is set for a text that matches it. Mutate `state` to change the replies. */
export async function startEmbeddingModel(topics: RegExp[], provider = 'compatible') {
  const state = {
    topics,
    /** Returns an error status for a request, `'hang'` for no reply, or undefined for the vectors. */
    getFailure: (_texts: string[]): number | 'hang' | undefined => undefined,
  };
  /** The texts of each valid request. */
  const requests: string[][] = [];
  const backend = await startBackend(({ url, headers, body }, response) => {
    const sendError = (status: number, message: string) =>
      sendJson(response, { error: { code: status, message, status: 'ERROR' } }, status);
    const endpoint = ENDPOINTS[url];
    if (!endpoint) return sendError(404, `Unknown path ${url}`);
    if (headers.authorization !== `Bearer ${API_KEY}` && headers['x-goog-api-key'] !== API_KEY)
      return sendError(401, 'Invalid API key');
    const { data: texts, error } = endpoint.schema.safeParse(JSON.parse(body));
    if (!texts) return sendError(400, error.message);

    requests.push(texts);
    const failure = state.getFailure(texts);
    if (failure === 'hang') return undefined;
    if (failure) return sendError(failure, `Could not embed "${texts[0]}" with the key ${API_KEY}`);
    const vectors = texts.map((text) => [0.1, ...state.topics.map((topic) => Number(topic.test(text)))]);
    return sendJson(response, endpoint.createReply(vectors));
  });
  return {
    ...backend,
    state,
    requests,
    env: {
      SYNCANIX_EMBEDDING_MODEL: `${provider}:${MODEL}`,
      SYNCANIX_EMBEDDING_MODEL_URL: `${backend.url}/v1`,
      SYNCANIX_EMBEDDING_MODEL_KEY: API_KEY,
    },
  };
}
