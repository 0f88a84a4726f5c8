import { markRestored } from '../platform/database/restore-marks.ts';
import { parseCommandArgs, assertDatabaseExists, openCommandCore } from './command.ts';

export async function runCommand(args: string[]): Promise<void> {
  const { dataDir } = parseCommandArgs(args);
  assertDatabaseExists(dataDir);
  await using core = await openCommandCore(dataDir);
  await markRestored(core.store.db);
  console.log('Marked as restored. A server on this database ends its open calls and pauses all tools.');
}
