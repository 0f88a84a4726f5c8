import { useSignal, type ReadonlySignal } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

const ARMING_DELAY_MS = 400;

/**
 * Guards Confirm against a click aimed at something else. The signal becomes true once the dialog's position,
 * `contentKey` and the tab's visibility have all been unchanged for ARMING_DELAY_MS.
 */
export function useArming(
  dialogRef: RefObject<HTMLElement | null>,
  contentKey: string,
): ReadonlySignal<boolean> {
  const isArmed = useSignal(false);

  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const restartDelay = () => {
      isArmed.value = false;
      clearTimeout(timer);
      timer = setTimeout(() => {
        isArmed.value = true;
      }, ARMING_DELAY_MS);
    };
    restartDelay();
    // The dialog moves when a sibling dialog or the composer is resized.
    const observer = new ResizeObserver(restartDelay);
    const footer = dialogRef.current!.closest('.footer')!;
    for (const element of [footer, ...footer.querySelectorAll('.dock, .confirmation')])
      observer.observe(element);
    document.addEventListener('visibilitychange', restartDelay);
    // A link's dialog may have covered Confirm, and a double click on its button must not confirm.
    const panel = footer.parentElement!;
    panel.addEventListener('close', restartDelay, true);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      document.removeEventListener('visibilitychange', restartDelay);
      panel.removeEventListener('close', restartDelay, true);
    };
  }, [contentKey]);

  return isArmed;
}
