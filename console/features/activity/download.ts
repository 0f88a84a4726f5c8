import { sendRequest } from '../../api/client.ts';

const IDLE_TIMEOUT_MS = 90_000;

/** Reads the whole response to `GET /api{path}`. Rejects if it is interrupted, or idle for `IDLE_TIMEOUT_MS`. */
async function fetchFile(path: string): Promise<File> {
  const controller = new AbortController();
  let timer: number | undefined;
  function restartTimer(): void {
    clearTimeout(timer);
    timer = window.setTimeout(() => controller.abort(), IDLE_TIMEOUT_MS);
  }
  try {
    restartTimer();
    const { body, headers } = await sendRequest('GET', path, undefined, { signal: controller.signal });
    const monitor = new TransformStream({
      transform(chunk, output) {
        restartTimer();
        output.enqueue(chunk);
      },
    });
    const blob = await new Response(body?.pipeThrough(monitor)).blob().catch(() => {
      throw new Error('The download was interrupted. Try again.');
    });
    const filename = /filename="([^"]+)"/.exec(headers.get('content-disposition') ?? '')?.[1];
    // A proxy's sign-in page also has status 200.
    if (!filename) throw new Error('The server’s response was not a file.');
    return new File([blob], filename, { type: headers.get('content-type') ?? '' });
  } finally {
    clearTimeout(timer);
  }
}

/** Saves an export of the admin API once all of it has arrived. Otherwise throws an error to show to the member. */
export async function downloadExport(path: string): Promise<void> {
  const file = await fetchFile(path).catch((error: Error) => {
    throw new Error(`Nothing was exported. ${error.message}`, { cause: error });
  });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  URL.revokeObjectURL(href);
}
