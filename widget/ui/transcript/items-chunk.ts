import { createLazyChunk } from '../components/lazy-chunk.tsx';

export const ItemsChunk = createLazyChunk(() => import('./item-list.tsx'));
