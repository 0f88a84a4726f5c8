import { readDocumentText } from '../../platform/documents/text.ts';
import { ApiError } from '../../platform/errors.ts';

const DOWNLOAD_TIMEOUT_MS = 60_000;

/** Fetches the document at `url`. `documentUrl` is the final URL, after redirects. */
export async function downloadDocument(
  fetch: typeof globalThis.fetch,
  url: string,
  signal: AbortSignal,
): Promise<{ text: string; documentUrl: string }> {
  const createUnreachableError = (failure: string) =>
    new ApiError(409, 'unreachable', `${new URL(url).host} ${failure}.`);
  const timeoutSignal = AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      headers: { accept: 'application/json, application/yaml, */*;q=0.5' },
      signal: AbortSignal.any([signal, timeoutSignal]),
    });
    if (response.ok && response.body)
      return { text: await readDocumentText(response.body), documentUrl: response.url };
    await response.body?.cancel();
    throw createUnreachableError(
      `answered ${response.status} for the document. If it needs a sign-in, give the document as text`,
    );
  } catch (error) {
    if (timeoutSignal.aborted)
      throw createUnreachableError(`did not send the document within ${DOWNLOAD_TIMEOUT_MS / 1_000} seconds`);
    throw error instanceof ApiError ? error : createUnreachableError('broke off while sending the document');
  }
}
