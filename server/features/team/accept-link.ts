import type { LinkAnswer } from '../../../protocol/admin/team.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Store } from '../../platform/database/store.ts';
import { createFieldError, createNotFoundError } from '../../platform/errors.ts';
import { getValidLink } from './links.ts';
import { addMember, changeTeam, findMember, setPassword } from './members.ts';
import type { SignInService } from './sign-in.ts';

export interface AcceptLinkDependencies {
  store: Store;
  catalog: Catalog;
  signIn: SignInService;
}

/** Consumes a link, and returns the id of the member to sign in. If `answer` is invalid, the link stays valid. */
export async function acceptLink(
  { store, catalog, signIn }: AcceptLinkDependencies,
  answer: LinkAnswer,
): Promise<string> {
  const { kind, email: linkEmail } = await getValidLink(store.db, answer.token);
  const email = linkEmail ?? answer.email;
  if (!email) throw createFieldError('email', 'Required');
  if (answer.email && answer.email !== email) throw createFieldError('email', `This link is for ${email}`);
  let passwordHash: string | undefined;
  if (kind !== 'demo') {
    if (!answer.password) throw createFieldError('password', 'Required');
    const auth = await signIn.loadAuth();
    passwordHash = await auth.hashPassword(answer.password);
  }

  return changeTeam(catalog, email, async (edit) => {
    // Read again under the lock, which excludes a concurrent use of the link.
    const { id, role, issued_by: invitedBy } = await getValidLink(edit.db, answer.token);
    await edit.db.deleteFrom('links').where('id', '=', id).execute();
    const member = await findMember(edit.db, { email });
    if (kind === 'demo' && member) return member.id;
    if (kind === 'recovery') {
      if (!member || !passwordHash) throw createNotFoundError('Member', email);
      await setPassword(edit, member, passwordHash);
      return member.id;
    }
    const name = kind === 'demo' ? 'Demo owner' : (answer.name ?? '');
    return addMember(edit, { email, name, role }, { passwordHash, invitedBy });
  });
}
