import { createLazyChunk } from '../components/lazy-chunk.tsx';

export const CallsChunk = createLazyChunk(() => import('../calls/calls.ts'));
export const CommandsChunk = createLazyChunk(() => import('../commands/commands.ts'));
export const HistoryChunk = createLazyChunk(() => import('../history/history.tsx'));
