import { getKeyPath } from '../catalog/secrets/keys.ts';
import { rotateKey } from '../catalog/secrets/rotate.ts';
import { parseCommandArgs, assertDatabaseExists, openCommandCore } from './command.ts';

export async function runCommand(args: string[]): Promise<void> {
  const { dataDir } = parseCommandArgs(args);
  assertDatabaseExists(dataDir);
  await using core = await openCommandCore(dataDir, { allowShortSecrets: true });
  const count = await rotateKey(core);
  const nextStep = process.env.SYNCANIX_SECRET_KEY
    ? 'Now move its value to SYNCANIX_SECRET_KEY on every server, and restart them.'
    : `It is in ${getKeyPath(dataDir)}, and a running server has taken it up.`;
  console.log(`Encrypted ${count} secret${count === 1 ? '' : 's'} with the new key. ${nextStep}`);
}
