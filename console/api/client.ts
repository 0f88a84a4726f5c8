import { signal } from '@preact/signals';
import type { Session } from '../../protocol/admin/team.ts';
import type { ErrorBody } from '../../protocol/errors.ts';
import { parseExact, stringifyExact } from '../../protocol/exact-json.ts';
import { ApiError } from './errors.ts';

/** Undefined until the server has reported who is signed in. */
export const session = signal<Session>();

const READ_TIMEOUT_MS = 90_000;

export const isOwnerSignedIn = (): boolean => session.value?.member?.role === 'owner';

/** Sends one request to `/api{path}`. Throws an `ApiError` unless it succeeds, and clears `session` if that has ended. */
export async function sendRequest(
  method: string,
  path: string,
  body?: unknown,
  options: { headers?: Record<string, string>; signal?: AbortSignal } = {},
): Promise<Response> {
  const response = await fetch(`/api${path}`, {
    method,
    signal: options.signal,
    headers: { 'content-type': 'application/json', ...options.headers },
    body: body === undefined ? undefined : stringifyExact(body),
  }).catch(() => {
    throw new ApiError({ code: 'offline', message: 'The server does not answer. Check your connection.' });
  });
  if (response.ok) return response;

  // A proxy's error page is not JSON.
  const errorBody = (await response.json().catch(() => ({}))) as Partial<ErrorBody>;
  const error = new ApiError(
    errorBody.error ?? { code: 'unexpected', message: `The server answered with status ${response.status}.` },
  );
  if (error.code === 'unauthorized') session.value = { member: null, needsSetup: false };
  throw error;
}

async function requestJson<Reply>(
  method: string,
  path: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<Reply> {
  const response = await sendRequest(method, path, body, { signal });
  return parseExact(await response.text()) as Reply;
}

type WriteRequest = <Reply>(path: string, body?: unknown) => Promise<Reply>;

/** The admin API. Paths are relative to `/api`, long numbers keep their digits, and a failure rejects with an `ApiError`. */
interface AdminApi {
  /** Aborts with `signal`, or after `READ_TIMEOUT_MS`. */
  get: <Reply>(path: string, signal?: AbortSignal) => Promise<Reply>;
  post: WriteRequest;
  put: WriteRequest;
  patch: WriteRequest;
  delete: WriteRequest;
}

export const api: AdminApi = {
  get(path, signal) {
    const timeoutSignal = AbortSignal.timeout(READ_TIMEOUT_MS);
    return requestJson(
      'GET',
      path,
      undefined,
      signal ? AbortSignal.any([signal, timeoutSignal]) : timeoutSignal,
    );
  },
  post: (path, body) => requestJson('POST', path, body),
  put: (path, body) => requestJson('PUT', path, body),
  patch: (path, body) => requestJson('PATCH', path, body),
  delete: (path, body) => requestJson('DELETE', path, body),
};
