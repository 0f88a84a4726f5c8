import type { CommandName } from '../../../protocol/wire/commands.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { ApiError } from '../../platform/errors.ts';

/** Repeating one of these is safe only while the database holds the record of its first attempt. */
const DEDUPLICATED_COMMANDS = new Set<CommandName>(['send', 'run', 'undo', 'retry']);

/** Throws if the command's first attempt, `ageMs` ago, preceded the last restore. A first attempt has no `ageMs`. */
export async function rejectCommandFromBeforeRestore(
  catalog: Catalog,
  name: CommandName,
  ageMs: number | undefined,
): Promise<void> {
  if (ageMs === undefined || !DEDUPLICATED_COMMANDS.has(name)) return;
  const firstAttemptAt = Date.now() - ageMs;
  const { restoredAt } = await catalog.refresh();
  if (restoredAt && firstAttemptAt < restoredAt)
    throw new ApiError(
      409,
      'restored',
      'The database was restored after the first attempt of this command, which may have been carried out.',
    );
}
