/** A template tag that percent-encodes each value: encodePath`/tools/${name}`. */
export const encodePath = (literals: TemplateStringsArray, ...values: string[]): string =>
  String.raw(literals, ...values.map(encodeURIComponent));

export type QueryParams = Record<string, string | number | boolean | null | undefined>;

/** Merges `query` into the query string of `path`. A null, undefined or empty value removes its parameter. */
export function withQuery(path: string, query: QueryParams): string {
  const [pathname = '', search] = path.split('?');
  const params = new URLSearchParams(search);
  for (const [name, value] of Object.entries(query)) {
    if (value == null || value === '') params.delete(name);
    else params.set(name, String(value));
  }
  return params.size ? `${pathname}?${params}` : pathname;
}
