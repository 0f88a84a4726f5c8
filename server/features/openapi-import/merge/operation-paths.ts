// Relates an operation's key, such as `GET /orders/{id}`, to the URL of its tool.

/** `/orders/{id}` gives `/orders/{}`. */
export const omitParameterNames = (template: string): string => template.replace(/\{+[^{}]*\}+/g, '{}');

export function parseOperationKey(operation: string): { method: string; path: string } {
  const [method = '', ...pathParts] = operation.split(' ');
  return { method, path: pathParts.join(' ').replace(/^\/?/, '/') };
}

/** Lists the prefixes of `url` that could be its base URL, from the origin to the longest. */
export function listUrlPrefixes(url: string): string[] {
  const segments = url.split('/');
  const prefixes = segments.map((_, index) => segments.slice(0, index + 1).join('/'));
  return url.startsWith('/') ? prefixes : prefixes.slice(2);
}

/** Returns `url` without as many trailing segments as the path of `operation` has. */
export function getBaseUrlOf(url: string, operation: string): string {
  const prefixes = listUrlPrefixes(url);
  return prefixes.at(-parseOperationKey(operation).path.split('/').length) ?? prefixes[0]!;
}
