// A real embedding model behind an OpenAI-compatible endpoint on loopback.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { computeDigest } from '../../../server/platform/digest.ts';
import { packageRoot } from '../../../server/platform/package-root.ts';
import { sendJson, startBackend } from '../../support/http.ts';
import { installPackages } from '../peers.ts';

export const EMBEDDING_MODEL = 'all-MiniLM-L6-v2';
const DIRECTORY = join(packageRoot, '.bench/embeddings');
/** A line for each embedded text: its digest, and its vector as base64 float32. */
const CACHE_PATH = join(DIRECTORY, `${EMBEDDING_MODEL}.txt`);

/** Downloads the model from Hugging Face on first use. */
function loadModel() {
  installPackages(DIRECTORY, { '@huggingface/transformers': '4.4.0' });
  const { pipeline } = createRequire(join(DIRECTORY, 'package.json'))('@huggingface/transformers');
  return pipeline('feature-extraction', `Xenova/${EMBEDDING_MODEL}`, {
    dtype: 'fp32',
    cache_dir: join(DIRECTORY, 'models'),
    session_options: { intraOpNumThreads: 1 },
  });
}

async function createEmbedder() {
  const extractFeatures = await loadModel();
  const lines = existsSync(CACHE_PATH) ? readFileSync(CACHE_PATH, 'utf8').split('\n') : [];
  const cache = new Map(lines.map((line) => line.split(' ') as [string, string]));

  return async function embedText(text: string): Promise<number[]> {
    const digest = computeDigest(text);
    if (!cache.has(digest)) {
      const { data } = await extractFeatures(text, { pooling: 'mean', normalize: true });
      cache.set(digest, new Uint8Array(data.buffer).toBase64());
      appendFileSync(CACHE_PATH, `${digest} ${cache.get(digest)}\n`);
    }
    return [...new Float32Array(Uint8Array.fromBase64(cache.get(digest)!).buffer)];
  };
}

export type EmbeddingServer = Awaited<ReturnType<typeof startEmbeddingServer>>;

export async function startEmbeddingServer() {
  const embedText = await createEmbedder();
  const backend = await startBackend(async ({ body }, response) => {
    const data: object[] = [];
    for (const [index, text] of JSON.parse(body).input.entries())
      data.push({ index, embedding: await embedText(text) });
    sendJson(response, { data });
  });
  return {
    ...backend,
    embedText,
    env: {
      SYNCANIX_EMBEDDING_MODEL: `compatible:${EMBEDDING_MODEL}`,
      SYNCANIX_EMBEDDING_MODEL_URL: `${backend.url}/v1`,
    },
  };
}
