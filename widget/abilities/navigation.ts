import { signal, type ReadonlySignal } from '@preact/signals';
import { onAbort, sleep, withTimeout } from '../platform/timeouts.ts';

/** A page that is still there after this long has not navigated: it was a download, or the visitor chose to stay. */
const NAVIGATION_TIMEOUT_MS = 5_000;
/** A hidden tab gets no animation frames. */
const FRAME_TIMEOUT_MS = 60;

/** Returns a signal that is true while a cross-document navigation is in progress. */
export function watchNavigation(lifetimeSignal: AbortSignal): ReadonlySignal<boolean> {
  const isNavigating = signal(false);
  let timer: ReturnType<typeof setTimeout> | undefined;
  onAbort(lifetimeSignal, () => clearTimeout(timer));

  function markNavigating(): void {
    isNavigating.value = true;
    clearTimeout(timer);
    timer = setTimeout(() => {
      isNavigating.value = false;
    }, NAVIGATION_TIMEOUT_MS);
  }

  async function handleNavigate({ destination, downloadRequest, signal }: NavigateEvent): Promise<void> {
    // After this task, a router that intercepts the navigation has set `navigation.transition`.
    await sleep(0, lifetimeSignal);
    const isHandledInPage =
      destination.sameDocument || navigation.transition || location.href === destination.url;
    if (!isHandledInPage && downloadRequest === null && !signal.aborted) markNavigating();
  }

  addEventListener('beforeunload', markNavigating, { signal: lifetimeSignal });
  // Safari on iOS does not fire `beforeunload`.
  window.navigation?.addEventListener('navigate', handleNavigate, { signal: lifetimeSignal });

  return isNavigating;
}

/** Lets the page render after a handler changed its state, and so register abilities or start a navigation. */
export async function waitForRender(lifetimeSignal: AbortSignal): Promise<void> {
  await withTimeout(FRAME_TIMEOUT_MS, lifetimeSignal, new Promise(requestAnimationFrame));
  await sleep(0, lifetimeSignal);
}
