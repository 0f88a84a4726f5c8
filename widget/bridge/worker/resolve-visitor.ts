// Decides which visitor a page may use. Of two declarations about the user, the later one wins.
import type { ReplayedTime, UserDeclaration } from '../../../protocol/embed.ts';
import { generateId } from '../../platform/ids.ts';
import type { PageIdentity, ResolutionStatus } from '../contract.ts';
import type { VisitorRecord } from './visitor-record.ts';

const REPLAYED_TIME: ReplayedTime = 1;

export interface ResolutionStep {
  status: ResolutionStatus;
  visitor: VisitorRecord;
}

/** Maps a time in the future, which means that the clock was set back since, to 0. */
const clampTime = (time = 0) => (time > Date.now() ? 0 : time);

/** A guest with a new token, who inherits no data from `previous`. */
function createGuest(previous?: VisitorRecord): VisitorRecord {
  return {
    token: generateId(),
    conversation: generateId(),
    user: '',
    subject: '',
    draft: '',
    userDeclaredAt: previous?.userDeclaredAt,
    subjectDeclaredAt: previous?.subjectDeclaredAt,
    generation: previous?.generation,
    revokedTokens: previous?.revokedTokens,
  };
}

function revokeVisitor(visitor: VisitorRecord): VisitorRecord {
  return { ...createGuest(visitor), revokedTokens: [...(visitor.revokedTokens ?? []), visitor.token] };
}

function getLatestDeclaration(stored?: VisitorRecord, shared?: UserDeclaration): UserDeclaration | undefined {
  const storedDeclaration = stored && { user: stored.user, at: clampTime(stored.userDeclaredAt) };
  const sharedDeclaration = shared && { user: shared.user, at: clampTime(shared.at) };
  if (!storedDeclaration) return sharedDeclaration;
  return sharedDeclaration && sharedDeclaration.at >= storedDeclaration.at
    ? sharedDeclaration
    : storedDeclaration;
}

/** Applies the site's user key. A page that disagrees with `latest` and is older never replaces the visitor. */
function applyUser(
  visitor: VisitorRecord,
  declared: PageIdentity['user'],
  latest?: UserDeclaration,
): ResolutionStep {
  const isNewest = !latest || (declared.at > REPLAYED_TIME && declared.at >= latest.at);
  const current = isNewest ? declared : latest;
  if (isNewest && declared.isProvisional && (latest?.user || visitor.user))
    return { status: 'pending', visitor };

  const isOtherUser = !!visitor.user && visitor.user !== current.user;
  // A page that is known to be older shows the current user's chat. One of unknown age may be a sign-out.
  if (declared.user !== current.user && (isOtherUser || declared.at < REPLAYED_TIME))
    return { status: 'stale', visitor };
  const nextVisitor = isOtherUser ? revokeVisitor(visitor) : visitor;
  return { status: 'resolved', visitor: { ...nextVisitor, user: current.user, userDeclaredAt: current.at } };
}

/** Applies the token's `sub`. The server binds a visitor token to the first `sub` that it is sent with. */
function applySubject(visitor: VisitorRecord, { subject, resetAt }: PageIdentity): ResolutionStep {
  if (!subject) return { status: 'pending', visitor };
  const boundSubject = visitor.subject ?? '';
  const boundAt = clampTime(visitor.subjectDeclaredAt);
  const isRejected = visitor.rejectedSubject === subject.value;
  const isMatch = boundSubject === subject.value && !isRejected;

  if (!isMatch) {
    if (subject.isProvisional) return { status: 'pending', visitor };
    const isNewest = subject.at > REPLAYED_TIME && subject.at >= Math.max(boundAt, clampTime(resetAt));
    const signsOutOtherUser = !subject.value && !!subject.previous && subject.previous !== boundSubject;
    if (!visitor.isUnused && (!isNewest || (signsOutOtherUser && !isRejected)))
      return { status: 'stale', visitor };
  }
  // Not revoked: calls that wait for staff continue, since the site did not report a sign-out.
  const nextVisitor = isMatch || (!boundSubject && !isRejected) ? visitor : createGuest(visitor);
  const subjectDeclaredAt = Math.max(boundAt, subject.at);
  return {
    status: 'resolved',
    visitor: {
      ...nextVisitor,
      user: visitor.user,
      subject: subject.value,
      subjectDeclaredAt,
      isUnused: false,
    },
  };
}

/** Returns the visitor to store, and whether the page that has `identity` may use it. */
export function resolveVisitor(stored: VisitorRecord | undefined, identity: PageIdentity): ResolutionStep {
  const { generation, rejection } = identity;
  let visitor = stored ?? { ...createGuest(), generation, isUnused: true };
  if ((visitor.generation ?? 0) < generation) visitor = { ...revokeVisitor(visitor), generation };
  if (rejection?.token === visitor.token) visitor = { ...visitor, rejectedSubject: rejection.subject };

  const step = applyUser(visitor, identity.user, getLatestDeclaration(stored, identity.latestUser));
  if (step.status !== 'resolved') return step;
  return applySubject(step.visitor, identity);
}
