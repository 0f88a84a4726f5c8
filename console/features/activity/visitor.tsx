import type { JSX } from 'preact';
import { SHORT_VISITOR_ID_LENGTH } from '../../../protocol/admin/audit.ts';
import { isOwnerSignedIn } from '../../api/client.ts';
import { withQuery } from '../../api/paths.ts';
import { Badge } from '../../ui/badge.tsx';
import { ExactText } from '../../ui/value-view.tsx';

interface VisitorProps {
  identity: { visitor: string; user: string | null };
}

export const VisitorName = ({ identity: { visitor, user } }: VisitorProps): JSX.Element =>
  user === null ? (
    <>
      Guest <code class="muted visitor-id">{visitor.slice(0, SHORT_VISITOR_ID_LENGTH)}</code>
    </>
  ) : (
    <ExactText text={user} />
  );

export const ProfileEmail = ({
  email,
  isUnverified,
}: {
  email: string;
  isUnverified: boolean;
}): JSX.Element => (
  <span class="row tight">
    <ExactText text={email} /> {isUnverified && <Badge tone="warning">Not verified</Badge>}
  </span>
);

/** For an owner, links to the visitor's stored data. */
export function VisitorLink({ identity }: VisitorProps): JSX.Element {
  if (!isOwnerSignedIn()) return <VisitorName identity={identity} />;
  const subject = identity.user === null ? { by: 'visitor', id: identity.visitor } : { id: identity.user };
  return (
    <a href={withQuery('/activity/visitor', subject)}>
      <VisitorName identity={identity} />
    </a>
  );
}
