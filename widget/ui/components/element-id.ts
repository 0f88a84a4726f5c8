import { useState } from 'preact/hooks';

let lastId = 0;

/** Returns an id that is unique in the shadow root. Preact's `useId` would be bundled into the initial chunk. */
export function useElementId(): string {
  const [id] = useState(() => `element-${++lastId}`);
  return id;
}
