import type { ParseProblem } from '../../../protocol/wire/parse.ts';
import { sleep } from '../../platform/timeouts.ts';
import { warnOnce } from '../../platform/warnings.ts';

/** The delay after each notification. Fetching the new build can fail while a deployment is still in progress. */
const NOTIFICATION_DELAYS_MS = [5_000, 15_000, 60_000, 300_000];

/** Detects that a server upgrade has made the running widget outdated. */
export interface UpgradeMonitor {
  /** Compares the `widgetFile` of a setup event with the builds that have run in this page. */
  checkWidgetFile(widgetFile: string | undefined): void;
  /** Treats anything that could not be parsed as a sign of a newer server. */
  checkParseProblems(problems: ParseProblem[]): void;
}

/**
 * Calls `onOutdated` until the page replaces the widget, which aborts `lifetimeSignal`.
 *
 * During a rolling deployment, consecutive requests can reach different releases. `widgetUrls`, the builds that have
 * run in this page, prevents a replacement loop: a `widgetFile` counts only if it is not in that list, and parse
 * problems count only until the page has returned to an earlier build.
 */
export function createUpgradeMonitor(
  widgetUrls: string[],
  onOutdated: () => void,
  lifetimeSignal: AbortSignal,
): UpgradeMonitor {
  const hasRepeatedBuild = new Set(widgetUrls).size < widgetUrls.length;
  /** Each cause starts one series of notifications, however many events repeat it. */
  const handledCauses = new Set<string>();

  async function notifyPage(cause: string) {
    if (handledCauses.has(cause)) return;
    handledCauses.add(cause);
    for (const delayMs of NOTIFICATION_DELAYS_MS) {
      if (lifetimeSignal.aborted) return;
      onOutdated();
      await sleep(delayMs, lifetimeSignal);
    }
    handledCauses.delete(cause);
  }

  // `notifyPage` does not reject, and runs in the background.
  return {
    checkWidgetFile(widgetFile) {
      if (widgetFile && !widgetUrls.some((url) => url.endsWith(`/${widgetFile}`)))
        void notifyPage(widgetFile);
    },
    checkParseProblems(problems) {
      if (!problems.length) return;
      warnOnce('The server sent data that this build of the widget can’t parse. That data is not displayed.');
      if (!hasRepeatedBuild) void notifyPage('parse problem');
    },
  };
}
