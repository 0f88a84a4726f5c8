// @ts-check
/** @import { Syncanix } from '../../../../../../loader/package/index.ts' */

/**
 * Gitea renders its pages on the server, so only a reload shows what the assistant has changed. After `markStale`,
 * the page reloads when the assistant's turn ends, unless the user has entered something in one of its forms.
 *
 * @param {Syncanix} syncanix
 * @returns {{ markStale(): void }}
 */
export function createReloader(syncanix) {
  let isStale = false;
  let hasUserInput = false;

  document.addEventListener('input', ({ target }) => {
    if (target instanceof Element && !target.matches('syncanix-widget')) hasUserInput = true;
  });
  syncanix.on('idle', () => {
    if (isStale && !hasUserInput) location.reload();
  });

  return {
    markStale() {
      isStale = true;
    },
  };
}
