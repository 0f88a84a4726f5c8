// The line that states a reply's HTTP status. Earlier releases stored it as the start of the result, as the only record
// of the status, so its text must not change.
import type { ToolKind } from '../policy.ts';

export interface HttpError {
  status: number;
  /** The rest of the result, after the status line. */
  body: string;
}

export const formatStatusLine = (kind: ToolKind, status: number): string =>
  `The ${kind === 'mcp' ? 'MCP server' : 'API'} answered with status ${status}.`;

/** The inverse of `formatStatusLine`. Returns undefined unless `result` starts with a status line. */
export function parseStatusLine(result: string): HttpError | undefined {
  const match = /^The (?:API|MCP server) answered with status (\d{3})\.\s?/.exec(result);
  return match ? { status: Number(match[1]), body: result.slice(match[0].length) } : undefined;
}
