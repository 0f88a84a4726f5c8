/** Sends a request to a JSON API, and returns its parsed response. Rejects unless the status is 2xx. */
export type ApiClient = <Result = unknown>(method: string, path: string, body?: object) => Promise<Result>;

export function createApiClient(baseUrl: string, authorization: string): ApiClient {
  return async (method, path, body) => {
    const response = await fetch(baseUrl + path, {
      method,
      headers: { Authorization: authorization, 'Content-Type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} failed with status ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}
