import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { useUi } from '../context/context.ts';

/** Matches phones, and any screen at high zoom. Keep it equal to the media query in panel.css. */
const FULL_SCREEN_QUERY = '(max-width:480px),(max-height:480px)';

/** Synchronizes the panel's `dialog` element with the chat: open state, focus, modality and viewport size. */
export function useDialogState(panelRef: RefObject<HTMLDialogElement | null>): void {
  const { chat, root, forceModal, focusInput } = useUi();
  const [mediaQuery] = useState(() => matchMedia(FULL_SCREEN_QUERY));
  const [isFullScreen, setFullScreen] = useState(mediaQuery.matches);
  const isOpen = chat.open.value;
  // A full-screen panel is modal, so that the page behind it is inert for keyboards and screen readers.
  const isModal = isFullScreen || forceModal.value;

  useLayoutEffect(() => {
    mediaQuery.onchange = () => setFullScreen(mediaQuery.matches);
    return () => {
      mediaQuery.onchange = null;
    };
  }, []);

  useLayoutEffect(() => {
    if (!isOpen) return;
    const panel = panelRef.current!;
    const previousFocus = (root.activeElement ?? document.activeElement) as HTMLElement | null;
    panel.open = true;
    // Without user activation, as when the panel reopens after a navigation, the page keeps the focus.
    if (root.activeElement || navigator.userActivation?.isActive !== false) focusInput();
    return () =>
      queueMicrotask(() => {
        const isFocusLost = () =>
          document.activeElement === document.body || panel.contains(root.activeElement);
        if (isFocusLost()) previousFocus?.focus();
        if (isFocusLost()) root.querySelector<HTMLElement>('[part~=launcher]')?.focus();
      });
  }, [isOpen]);

  useLayoutEffect(() => {
    const panel = panelRef.current!;
    if (!isOpen || !isModal || !panel.isConnected) return;
    const focusedElement = root.activeElement as HTMLElement | null;
    panel.open = false;
    panel.showModal();
    (focusedElement ?? panel).focus();
    return () => {
      panel.close();
      panel.open = chat.open.peek();
    };
  }, [isOpen, isModal]);

  useLayoutEffect(() => {
    if (!isOpen || !isFullScreen) return;
    const controller = new AbortController();
    // If the import fails, the panel keeps the height of the layout viewport, and the next open retries.
    import('./viewport-fit.ts').then(
      ({ trackVisualViewport }) => trackVisualViewport(panelRef.current!, controller.signal),
      () => {},
    );
    return () => controller.abort();
  }, [isOpen, isFullScreen]);
}
