// Warnings for the site's developer. Import this module dynamically: few pages need it, so it stays out of the entry.
import { MAX_JSON_DEPTH } from '../../protocol/limits.ts';
import { warnOnce } from './warnings.ts';

export function warnWorkerBlocked(serverUrl: string): void {
  warnOnce(
    `The worker was blocked, so its work runs in the page. Allow worker-src blob: and script-src ${serverUrl}, or set data-worker="none".`,
  );
}

/** `name` is the ability whose schema is omitted, or "The context". */
export function warnTooDeep(name: string): void {
  warnOnce(`${name} is left out. Nest it no more than ${MAX_JSON_DEPTH} deep.`);
}
