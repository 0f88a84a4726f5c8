import { useSignal } from '@preact/signals';
import { Trash2, UserPlus } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Invitation, IssuedInvitation, Member, Role } from '../../../protocol/admin/team.ts';
import { api, session } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { useDraft } from '../../forms/draft.ts';
import { SelectField, TextField } from '../../forms/fields.tsx';
import { FormDialog } from '../../forms/form.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { useFullList } from '../../state/resource.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { ROLE_LABELS } from '../../ui/labels.ts';
import { Section } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { showSecretDialog } from '../../ui/secret-dialog.tsx';
import { Table } from '../../ui/table.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';

const ROLE_DESCRIPTIONS: Record<Role, string> = {
  approver: 'An approver answers the calls that wait for staff, and can do nothing else.',
  owner: 'An owner can see and change everything, the team included.',
};

const reloadTeamAfter = (request: Promise<unknown>) => request.finally(() => invalidateTopics('team'));

function InviteDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { values, bindField } = useDraft({ email: '', role: 'approver' as Role });
  async function createInvitation(): Promise<void> {
    const { url } = await api.post<IssuedInvitation>('/team/invitations', {
      ...values,
      email: values.email.trim() || null,
    });
    invalidateTopics('team');
    showSecretDialog({
      title: 'Send them this link',
      description: 'It works once.',
      noun: 'link',
      text: url,
    });
  }
  return (
    <FormDialog
      title="Invite someone"
      submitLabel="Make a link"
      onSubmit={createInvitation}
      onClose={onClose}
    >
      <TextField
        label="Email"
        type="email"
        hint="Optional. With it, the link works for this address alone."
        {...bindField('email')}
      />
      <SelectField
        label="Role"
        options={ROLE_LABELS}
        hint={ROLE_DESCRIPTIONS[values.role]}
        {...bindField('role')}
      />
    </FormDialog>
  );
}

function MemberRow({ member: { id, name, email, role } }: { member: Member }): JSX.Element {
  const path = encodePath`/team/members/${id}`;
  const otherRole = role === 'owner' ? 'approver' : 'owner';
  async function changeRole(): Promise<void> {
    const isConfirmed = await requestConfirmation({
      title: `Make ${email} an ${otherRole}?`,
      body: ROLE_DESCRIPTIONS[otherRole],
      confirmLabel: `Make ${otherRole}`,
    });
    if (isConfirmed) await reloadTeamAfter(api.patch(path, { role: otherRole }));
  }

  async function removeMember(): Promise<void> {
    const isConfirmed = await requestConfirmation({
      title: `Remove ${email}?`,
      body: 'They are signed out at once.',
      confirmLabel: 'Remove',
      isDanger: true,
    });
    if (isConfirmed) await reloadTeamAfter(api.delete(path));
  }

  return (
    <tr>
      <th scope="row">
        {name || email} {id === session.value?.member?.id && <Badge>You</Badge>}
        {name && name !== email && <small>{email}</small>}
      </th>
      <td>{ROLE_LABELS[role]}</td>
      <td class="fit">
        <div class="actions">
          <Button variant="quiet" label={`Make ${otherRole}: ${email}`} onClick={changeRole}>
            Make {otherRole}
          </Button>
          <IconButton label={`Remove ${email}`} icon={Trash2} onClick={removeMember} />
        </div>
      </td>
    </tr>
  );
}

const InvitationRow = ({
  invitation: { id, email, role, expiresAt },
}: {
  invitation: Invitation;
}): JSX.Element => (
  <tr>
    <th scope="row">
      {email ?? 'Anyone with the link'} <Badge tone="accent">Invited</Badge>
      <small>
        Expires <Timestamp value={expiresAt} />
      </small>
    </th>
    <td>{ROLE_LABELS[role]}</td>
    <td class="fit">
      <div class="actions">
        <Button
          variant="quiet"
          onClick={() => reloadTeamAfter(api.delete(encodePath`/team/invitations/${id}`))}
        >
          Take back
        </Button>
      </div>
    </td>
  </tr>
);

export function TeamSection(): JSX.Element {
  const members = useFullList<Member>('/team/members', ['team']);
  const invitations = useFullList<Invitation>('/team/invitations', ['team']);
  const isInviting = useSignal(false);
  const inviteButton = (
    <Button variant="primary" icon={UserPlus} onClick={() => (isInviting.value = true)}>
      Invite someone
    </Button>
  );
  return (
    <Section
      title="Team"
      description="Owners govern everything. Approvers see only the approvals."
      actions={inviteButton}
    >
      <ResourceView resource={members}>
        {({ items }) => (
          <Table label="Team" columns={['Member', 'Role']} hasActions>
            {items.map((member) => (
              <MemberRow key={member.id} member={member} />
            ))}
            {invitations.data.value?.items.map((invitation) => (
              <InvitationRow key={invitation.id} invitation={invitation} />
            ))}
          </Table>
        )}
      </ResourceView>
      {isInviting.value && <InviteDialog onClose={() => (isInviting.value = false)} />}
    </Section>
  );
}
