// The part of the browser's WebMCP API, `document.modelContext`, that the widget uses.
import type { JsonObject } from '../../../protocol/json.ts';

/** Every browser with WebMCP has it, but TypeScript's library does not. */
interface RawJson {
  rawJSON(text: string): unknown;
}

export interface WebMcpTool {
  name: string;
  title?: string;
  description: string;
  inputSchema?: JsonObject;
  annotations?: { readOnlyHint?: boolean; consequentialHint?: boolean };
}

/** A tool as `getTools` lists it. Chrome 160 renamed `window` to `source`, and gives null for an absent field. */
export interface ListedTool extends Omit<WebMcpTool, 'inputSchema' | 'annotations'> {
  inputSchema?: WebMcpTool['inputSchema'] | null;
  annotations?: WebMcpTool['annotations'] | null;
  source?: unknown;
  window?: Window;
}

export interface AbortOptions {
  signal?: AbortSignal;
}

export interface ModelContext extends EventTarget {
  getTools(): Promise<ListedTool[]>;
  executeTool(tool: ListedTool, input: JsonObject, options: AbortOptions): Promise<string | null>;
  registerTool(
    tool: WebMcpTool & { execute(input: JsonObject, options?: AbortOptions): unknown },
    options: AbortOptions,
  ): Promise<void>;
}

/** A number that a double would change stays raw JSON, so that it is serialized again as it was written. */
function keepNumberLiteral(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = typeof value === 'number' && context?.source;
  return source && source !== String(value) ? (JSON as JSON & RawJson).rawJSON(source) : value;
}

/** The browser serializes every result to a string, and `undefined` to "undefined". */
export function parseResultText(text: string | null | undefined): unknown {
  if (text == null || text === 'undefined') return undefined;
  try {
    return JSON.parse(text, keepNumberLiteral);
  } catch {
    return text;
  }
}
