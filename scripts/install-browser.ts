import { execSync } from 'node:child_process';
import { chromiumPath } from '../test/support/chromium.ts';

// Playwright downloads nothing if it has its own Chromium already.
if (!chromiumPath) execSync('playwright install chromium', { stdio: 'inherit' });
