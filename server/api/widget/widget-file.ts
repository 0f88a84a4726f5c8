import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../platform/package-root.ts';

const ENTRY_PATH = join(packageRoot, 'dist/public/chat.js');

let widgetFile: string | undefined;

/**
 * Returns the content-hashed file that `chat.js` re-exports, such as `assets/chat-HASH.js`, or undefined if the widget
 * is not built. An open widget that was loaded from another file is outdated, and replaces itself.
 */
export function getWidgetFile(): string | undefined {
  if (widgetFile === undefined && existsSync(ENTRY_PATH))
    widgetFile = /assets\/[\w.-]+\.js/.exec(readFileSync(ENTRY_PATH, 'utf8'))?.[0];
  return widgetFile;
}
