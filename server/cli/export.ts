import { exportCatalog } from '../features/catalog-file/format.ts';
import { parseCommandArgs, assertDatabaseExists, openCommandCore } from './command.ts';

export async function runCommand(args: string[]): Promise<void> {
  const { dataDir } = parseCommandArgs(args);
  assertDatabaseExists(dataDir);
  await using core = await openCommandCore(dataDir);
  process.stdout.write(exportCatalog(core.catalog.current));
}
