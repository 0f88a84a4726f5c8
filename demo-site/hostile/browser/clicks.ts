/** Delegates from the document, so that the listener survives a body swap. */
export const addClickListener = (selector: string, handleClick: (target: HTMLElement) => unknown): void =>
  document.addEventListener('click', (event) => {
    const target = (event.target as Element).closest<HTMLElement>(selector);
    if (!target) return;
    event.preventDefault();
    handleClick(target);
  });
