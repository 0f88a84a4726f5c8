import { createFieldError } from '../platform/errors.ts';
import { startServer } from '../app/start.ts';
import { issueSetupLink } from '../features/team/links.ts';
import { parseCommandArgs, waitForStopSignal } from './command.ts';

export async function runCommand(args: string[]): Promise<void> {
  const { flags, dataDir } = parseCommandArgs(args, {
    flags: { port: { type: 'string', default: '8787' }, host: { type: 'string', default: '127.0.0.1' } },
  });
  if (!/^\d+$/.test(flags.port) || Number(flags.port) > 65_535)
    throw createFieldError('--port', 'Expected a number from 0 to 65535');
  const stopSignal = waitForStopSignal();
  const server = await startServer({ dataDir, env: process.env, host: flags.host, port: Number(flags.port) });
  console.log(`Syncanix is listening on ${server.url}`);
  const link = await issueSetupLink(server.services);
  if (link) console.log(`Create the owner’s account at this link. It works once, for a day.\n${link}`);
  await stopSignal;
  await server.close();
}
