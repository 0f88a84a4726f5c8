import { join } from 'node:path';
import { packageRoot } from '../../server/platform/package-root.ts';

/** Has a directory for each released version, with its databases and that version's API responses for them. */
export const RELEASES_DIRECTORY = join(packageRoot, 'test/fixtures/releases');
export const RELEASE_SECRET_KEY = 'the-key-of-the-release-fixtures';
