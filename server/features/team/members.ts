import type { Member, Role } from '../../../protocol/admin/team.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { recordChanges } from '../../catalog/write-changes.ts';
import { generateId } from '../../platform/digest.ts';
import { createConflictError, createNotFoundError } from '../../platform/errors.ts';
import type { Database } from '../../platform/database/engine.ts';
import type { Transaction } from '../../platform/database/store.ts';

/** The transaction of one change to the team, by one actor. */
interface TeamEdit {
  db: Database;
  /** Writes an audit log entry. */
  recordChange(
    collection: 'team' | 'invitations',
    name: string,
    before: unknown,
    after: unknown,
  ): Promise<void>;
}

/** Holds the catalog's lock, so that two owners who remove each other concurrently can't leave the team without one. */
export const changeTeam = <T>(
  catalog: Catalog,
  actor: string,
  work: (edit: TeamEdit) => Promise<T>,
): Promise<T> =>
  catalog.change(actor, (_, tx: Transaction) => {
    tx.publish('team');
    return work({
      db: tx.db,
      recordChange: (collection, name, before, after) =>
        recordChanges(tx, actor, [{ collection, name, before, after }]),
    });
  });

export async function listMembers(
  db: Database,
  filter: { id?: string; email?: string } = {},
): Promise<Member[]> {
  let query = db
    .selectFrom('members')
    .leftJoin('accounts', 'accounts.userId', 'members.id')
    .select(['members.id', 'email', 'name', 'role', 'members.createdAt', 'accounts.id as account'])
    .orderBy('email');
  if (filter.id !== undefined) query = query.where('members.id', '=', filter.id);
  if (filter.email !== undefined) query = query.where('email', '=', filter.email);
  return (await query.execute()).map(({ account, createdAt, ...member }) => ({
    ...member,
    hasPassword: account !== null,
    createdAt: new Date(createdAt).toISOString(),
  }));
}

export const findMember = async (
  db: Database,
  filter: { id: string } | { email: string },
): Promise<Member | undefined> => (await listMembers(db, filter)).at(0);

/** True until an owner with a password exists. */
export const needsSetup = async (db: Database): Promise<boolean> =>
  !(await listMembers(db)).some(({ role, hasPassword }) => role === 'owner' && hasPassword);

export const getPasswordHash = async (db: Database, id: string): Promise<string | undefined> =>
  (await db.selectFrom('accounts').select('password').where('userId', '=', id).executeTakeFirst())?.password;

export async function assertNotMember(db: Database, email: string): Promise<void> {
  if (await findMember(db, { email })) throw createConflictError(`${email} is on the team already.`);
}

const createAuthRow = () => {
  const now = new Date().toISOString();
  return { id: generateId(), createdAt: now, updatedAt: now };
};

const addPassword = (db: Database, id: string, password: string) =>
  db
    .insertInto('accounts')
    .values({ ...createAuthRow(), userId: id, accountId: id, providerId: 'credential', password })
    .execute();

/** Returns the new member's id. */
export async function addMember(
  { db, recordChange }: TeamEdit,
  { email, name, role }: Pick<Member, 'email' | 'name' | 'role'>,
  { passwordHash, invitedBy }: { passwordHash?: string; invitedBy: string },
): Promise<string> {
  await assertNotMember(db, email);
  const row = { ...createAuthRow(), email, name, role };
  await db.insertInto('members').values(row).execute();
  if (passwordHash) await addPassword(db, row.id, passwordHash);
  await recordChange('team', email, null, { name, role, invitedBy });
  return row.id;
}

/** Also deletes the member's sessions and recovery links. */
export async function setPassword(
  { db, recordChange }: TeamEdit,
  { id, email }: Member,
  passwordHash: string,
): Promise<void> {
  await db.deleteFrom('accounts').where('userId', '=', id).execute();
  await db.deleteFrom('sessions').where('userId', '=', id).execute();
  await db.deleteFrom('links').where('email', '=', email).execute();
  await addPassword(db, id, passwordHash);
  await recordChange('team', email, { password: '(secret)' }, { password: '(new secret)' });
}

/** Changes a member's role, or removes the member if `role` is null. */
export async function setRole(
  { db, recordChange }: TeamEdit,
  id: string,
  role: Role | null,
): Promise<Member> {
  const members = await listMembers(db);
  const member = members.find((candidate) => candidate.id === id);
  if (!member) throw createNotFoundError('Member', id);
  if (member.role === role) return member;
  if (member.role === 'owner' && !members.some((other) => other !== member && other.role === 'owner'))
    throw createConflictError('This is the last owner. Make someone else an owner first.');

  const { email, name } = member;
  if (role) await db.updateTable('members').set({ role }).where('id', '=', id).execute();
  else await db.deleteFrom('members').where('id', '=', id).execute();
  // A link that the member issued or received would restore their access.
  await db
    .deleteFrom('links')
    .where((link) => link('issued_by', '=', email).or('email', '=', email))
    .execute();
  await recordChange('team', email, { name, role: member.role }, role && { name, role });
  return { ...member, role: role ?? member.role };
}
