const loggedMessages = new Set<string>();

/** Logs a configuration problem for the site's developer, once per page. */
export function warnOnce(message: string): void {
  if (!loggedMessages.has(message)) console.warn(`Syncanix: ${message}`);
  loggedMessages.add(message);
}
