// Imported only for a full-screen panel, which keeps it out of the initial chunk.

/** Sizes and positions `panel` to the visual viewport, above any virtual keyboard, until `signal` aborts. */
export function trackVisualViewport(panel: HTMLElement, signal: AbortSignal): void {
  const viewport = window.visualViewport;
  if (!viewport || signal.aborted) return;
  const resizePanel = () => {
    // Pinch zoom also shrinks the visual viewport. `scale` cancels that, so the panel zooms with the page.
    panel.style.setProperty('--height', `${viewport.height * viewport.scale}px`);
    panel.style.setProperty('--top', `${viewport.scale > 1.01 ? 0 : viewport.offsetTop}px`);
  };
  resizePanel();
  viewport.addEventListener('resize', resizePanel, { signal });
  viewport.addEventListener('scroll', resizePanel, { signal });
}
