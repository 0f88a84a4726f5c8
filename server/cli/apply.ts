import { createReadStream, mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { applyCatalogFile } from '../features/catalog-file/apply.ts';
import { parseCatalogFile } from '../features/catalog-file/parse.ts';
import { describeCancelledCalls, describeChanges } from '../features/catalog-file/report.ts';
import { prepareEdit } from '../catalog/prepare-edit.ts';
import { readDocumentText } from '../platform/documents/text.ts';
import { backfillRequestFingerprints } from '../conversations/ledger/backfill.ts';
import { createServices } from '../app/services.ts';
import { CLI_ACTOR } from '../features/team/links.ts';
import { deleteDeliveries } from '../features/webhooks/save.ts';
import { hasDatabase, getPublicUrl, parseCommandArgs, openCommandCore } from './command.ts';

const BOOLEAN_FLAG = { type: 'boolean' } as const;

function describeOutcome(changeCount: number, isDryRun?: boolean): string {
  if (!changeCount) return 'Nothing to change.';
  const changes = `${changeCount} ${changeCount === 1 ? 'change' : 'changes'}`;
  return isDryRun ? `Dry run: ${changes}, not saved.` : `Saved ${changes}.`;
}

export async function runCommand(args: string[]): Promise<void> {
  const { flags, positionals, dataDir } = parseCommandArgs(args, {
    flags: { 'dry-run': BOOLEAN_FLAG, prune: BOOLEAN_FLAG, resume: BOOLEAN_FLAG },
    positionalNames: ['FILE'],
  });
  const [path = ''] = positionals;
  const file = parseCatalogFile(
    await readDocumentText(path === '-' ? process.stdin : createReadStream(path)),
    process.env,
  );
  // Printed first, because they may explain a validation error.
  for (const note of file.notes) console.log(note);
  const isNew = !hasDatabase(dataDir);
  if (isNew) console.log(`There is no database in ${dataDir}, so this starts from an empty one.`);
  // A dry run must not create a database in `dataDir`.
  using temporaryDirectory =
    isNew && flags['dry-run'] ? mkdtempDisposableSync(join(tmpdir(), 'syncanix-')) : undefined;
  await using core = await openCommandCore(temporaryDirectory?.path ?? dataDir);

  const services = createServices(core, { publicUrl: getPublicUrl(core.env) });
  await backfillRequestFingerprints(services);
  const edit = await prepareEdit(core.catalog, (draft) => applyCatalogFile(draft, services, file, flags));
  const impactNotes = await describeCancelledCalls(services, edit.result.snapshot);
  const applied = flags['dry-run']
    ? edit.result
    : await edit.save(CLI_ACTOR, async (draft, tx) => {
        for (const { collection, name, after } of draft.listChanges())
          if (collection === 'webhooks' && !after) await deleteDeliveries(tx, name);
      });

  const changeLines = describeChanges(applied.changes);
  const outcome = describeOutcome(changeLines.length, flags['dry-run']);
  console.log([...changeLines, ...applied.notes, ...impactNotes, outcome].join('\n'));
}
