import type { Member } from '../../protocol/admin/team.ts';
import { ApiError, quoteInput } from '../platform/errors.ts';
import { CLI_ACTOR, issueLink } from '../features/team/links.ts';
import { changeTeam, listMembers } from '../features/team/members.ts';
import { getPublicUrl, parseCommandArgs, assertDatabaseExists, openCommandCore } from './command.ts';

function createUnknownMemberError(email: string, members: Member[]): ApiError {
  const hint = members.length
    ? `The team is: ${members.map((member) => `${member.email} (${member.role})`).join(', ')}`
    : 'The team is empty: check --data, or open the setup link that "syncanix serve" prints';
  return new ApiError(404, 'not_found', `Member ${quoteInput(email)} not found. ${hint}.`);
}

export async function runCommand(args: string[]): Promise<void> {
  const { positionals, dataDir } = parseCommandArgs(args, { positionalNames: ['EMAIL'] });
  const email = positionals[0]?.trim().toLowerCase() ?? '';
  assertDatabaseExists(dataDir);
  await using core = await openCommandCore(dataDir);
  const { url } = await changeTeam(core.catalog, CLI_ACTOR, async ({ db, recordChange }) => {
    const members = await listMembers(db);
    const role = members.find((member) => member.email === email)?.role;
    if (!role) throw createUnknownMemberError(email, members);
    await recordChange('invitations', email, null, { kind: 'recovery' });
    return issueLink(db, getPublicUrl(core.env), { kind: 'recovery', role, email, issued_by: CLI_ACTOR });
  });
  console.log(`Choose a new password for ${email} at this link. It works once, for an hour.\n${url}`);
  if (!core.env.SYNCANIX_PUBLIC_URL)
    console.log('If the server has another host or port, put it in the link.');
}
