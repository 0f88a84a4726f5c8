// The watermark is a counter in the database that servers increment as calls and the catalog change. A server keeps
// the last value that it committed outside the database, so a lower stored value shows a rollback.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Watermark {
  /** The catalog's `restored_at`. Values are comparable only between two restores. */
  restoredAt: number;
  value: number;
}

/** Holds the last committed watermark outside the database. */
export interface WatermarkStore {
  get(): Watermark | undefined;
  set(watermark: Watermark): void;
}

function compareWatermarks(a: Watermark, b: Watermark): number {
  return a.restoredAt - b.restoredAt || a.value - b.value;
}

export function isWatermarkBehind(stored: Watermark, committed: Watermark): boolean {
  return compareWatermarks(stored, committed) < 0;
}

export function createMemoryWatermarkStore(initial?: Watermark): WatermarkStore {
  let latest = initial;
  return {
    get: () => latest,
    set(watermark) {
      latest = watermark;
    },
  };
}

const FILE_NAME_PATTERN = /^watermark-(\d+)-(\d+)$/;

/**
 * Also keeps the watermark in `dataDir`, as the name of an empty file. Copying a backup over the directory preserves
 * the database file's fingerprint and replaces the contents of every file, but leaves a newer name in place.
 */
export function createFileWatermarkStore(dataDir: string): WatermarkStore {
  let fileNames = readdirSync(dataDir).filter((name) => FILE_NAME_PATTERN.test(name));
  const savedWatermarks = fileNames.map((name) => {
    const [, restoredAt, value] = name.split('-');
    return { restoredAt: Number(restoredAt), value: Number(value) };
  });
  const memoryStore = createMemoryWatermarkStore(savedWatermarks.sort(compareWatermarks).at(-1));

  return {
    get: memoryStore.get,
    set(watermark) {
      memoryStore.set(watermark);
      const fileName = `watermark-${watermark.restoredAt}-${watermark.value}`;
      writeFileSync(join(dataDir, fileName), '', { mode: 0o600 });
      for (const name of fileNames) if (name !== fileName) rmSync(join(dataDir, name), { force: true });
      fileNames = [fileName];
    },
  };
}
