import type { List } from '../../protocol/admin/lists.ts';

/** A client of the Syncanix admin API. Paths are relative to `/api`. */
export interface AdminApi {
  /** Resolves to the JSON response body. Rejects unless the status is 2xx. */
  send<Reply>(method: string, path: string, body?: object): Promise<Reply>;
  /** Resolves to the items of all pages. */
  list<Item>(path: string): Promise<Item[]>;
}

const REQUEST_TIMEOUT_MS = 30_000;

export function createAdminApi(serverUrl: string, token: string): AdminApi {
  async function send<Reply>(method: string, path: string, body?: object) {
    const response = await fetch(`${serverUrl}/api${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    if (!response.ok)
      throw new Error(
        `${method} /api${path} failed with status ${response.status}: ${await response.text()}`,
      );
    return (await response.json()) as Reply;
  }

  async function list<Item>(path: string, cursor?: string): Promise<Item[]> {
    const { items, nextCursor } = await send<List<Item>>(
      'GET',
      cursor ? `${path}?cursor=${encodeURIComponent(cursor)}` : path,
    );
    return nextCursor ? [...items, ...(await list<Item>(path, nextCursor))] : items;
  }

  return { send, list };
}
