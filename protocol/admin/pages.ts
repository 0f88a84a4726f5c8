/** The first path segment of every console URL. */
export const CONSOLE_PAGES = [
  'tools',
  'approvals',
  'activity',
  'connections',
  'mcp-servers',
  'openapi',
  'settings',
  'setup',
] as const;
export type ConsolePage = (typeof CONSOLE_PAGES)[number];
