import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

const ISOLATED_EVENT_TYPES = ['keydown', 'keyup', 'keypress', 'beforeinput', 'input', 'paste', 'focusin'];

const IME_KEY_CODE = 229;

/**
 * Hides the panel's input events from the host page. They are retargeted to the shadow host, so the page's shortcuts
 * and focus traps would not see that they come from a text field. They are stopped in the window's capture phase,
 * before any document listener, and `keydown` and `input` are dispatched again as non-composed copies.
 */
export function useEventIsolation(panelRef: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    function isolateEvent(event: Event) {
      const path = event.composedPath();
      if (!path.includes(panelRef.current!)) return;
      event.stopImmediatePropagation();
      const { type, key, shiftKey, ctrlKey, metaKey, isComposing, keyCode } = event as KeyboardEvent;
      // Keys pressed during IME composition are dropped. Safari clears `isComposing` first, so `keyCode` is checked too.
      const isForwarded = type === 'keydown' ? !isComposing && keyCode !== IME_KEY_CODE : type === 'input';
      if (!isForwarded) return;
      // Not a KeyboardEvent: in Firefox that always leaves the shadow root, and would re-enter this listener.
      const copy = new Event(type, { bubbles: true, cancelable: true });
      Object.assign(copy, { key, shiftKey, ctrlKey, metaKey });
      if (!path[0]!.dispatchEvent(copy)) event.preventDefault();
    }
    for (const type of ISOLATED_EVENT_TYPES) addEventListener(type, isolateEvent, true);
    return () => ISOLATED_EVENT_TYPES.forEach((type) => removeEventListener(type, isolateEvent, true));
  }, []);
}
