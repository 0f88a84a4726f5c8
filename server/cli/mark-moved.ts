import { createConflictError } from '../platform/errors.ts';
import { markMoved } from '../platform/database/restore-marks.ts';
import { parseCommandArgs, assertDatabaseExists, openCommandCore } from './command.ts';

export async function runCommand(args: string[]): Promise<void> {
  const { dataDir } = parseCommandArgs(args);
  assertDatabaseExists(dataDir);
  await using core = await openCommandCore(dataDir);
  if (!(await markMoved(core.store.db)))
    throw createConflictError(
      'This database is a backup, or was marked as restored, so its open calls may have run.',
    );
  console.log('Marked as moved. The next server keeps its open calls, so never serve the old copy again.');
}
