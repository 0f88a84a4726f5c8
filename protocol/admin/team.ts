import { z } from 'zod';
import { createListSchema } from './lists.ts';

/** An approver can answer the calls that wait for staff, and do nothing else. */
export const Role = z.enum(['owner', 'approver']);
export type Role = z.infer<typeof Role>;

export const MIN_PASSWORD_LENGTH = 10;
const MAX_PASSWORD_LENGTH = 256;

const Email = z.string().trim().toLowerCase().max(254).pipe(z.email('Expected an email address'));
const NewPassword = z
  .string()
  .min(MIN_PASSWORD_LENGTH, `Use at least ${MIN_PASSWORD_LENGTH} characters`)
  .max(MAX_PASSWORD_LENGTH);
const Name = z
  .string()
  .trim()
  .max(100)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Expected one line of text');

export const Member = z.object({
  id: z.string(),
  /** Identifies the member in the audit log. */
  email: z.string(),
  name: z.string(),
  role: Role,
  /** False for the demo's owner, who signs in by link alone. */
  hasPassword: z.boolean(),
  createdAt: z.string(),
});
export type Member = z.infer<typeof Member>;
export const MemberList = createListSchema(Member);
export const MemberChange = z.strictObject({ role: Role });

/** The reply of `/api/session` and of accepting a link. `needsSetup`: no owner has a password yet. */
export const Session = z.object({ member: Member.nullable(), needsSetup: z.boolean() });
export type Session = z.infer<typeof Session>;

export const SignIn = z.strictObject({ email: Email, password: z.string().min(1).max(MAX_PASSWORD_LENGTH) });
export const PasswordChange = z.strictObject({
  current: z.string().min(1).max(MAX_PASSWORD_LENGTH),
  password: NewPassword,
});

/** A one-time link is `/tools#link=TOKEN`. The fragment keeps the token out of logs and Referer headers. */
export const LINK_FRAGMENT = '#link=';
export const LinkToken = z.strictObject({ token: z.string().min(1).max(200) });

/** `setup` and `invitation` take an email and a password, `recovery` a password, and `demo` nothing. */
export const LinkView = z.object({
  kind: z.enum(['setup', 'invitation', 'recovery', 'demo']),
  role: Role,
  /** Set if the link is valid only for this address. */
  email: z.string().nullable(),
});
export type LinkView = z.infer<typeof LinkView>;

export const LinkAnswer = LinkToken.extend({
  email: Email.optional(),
  name: Name.optional(),
  password: NewPassword.optional(),
});
export type LinkAnswer = z.infer<typeof LinkAnswer>;

export const NewInvitation = z.strictObject({ role: Role, email: Email.nullable().default(null) });
export const Invitation = z.object({
  id: z.string(),
  role: Role,
  email: z.string().nullable(),
  invitedBy: z.string(),
  createdAt: z.string(),
  expiresAt: z.string(),
});
export type Invitation = z.infer<typeof Invitation>;
export const InvitationList = createListSchema(Invitation);

/** Only a digest of the link is stored, so `url` is returned only once. */
export const IssuedInvitation = Invitation.extend({ url: z.string() });
export type IssuedInvitation = z.infer<typeof IssuedInvitation>;
