import { useSignal } from '@preact/signals';
import {
  Activity,
  FileJson,
  Inbox,
  KeyRound,
  LogOut,
  Menu,
  Rocket,
  Server,
  Settings,
  Wrench,
  type LucideIcon,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { CONSOLE_PAGES, type ConsolePage } from '../../protocol/admin/pages.ts';
import type { Member } from '../../protocol/admin/team.ts';
import { api } from '../api/client.ts';
import { PasswordDialog } from '../features/team/password-dialog.tsx';
import { deleteAllDrafts } from '../forms/draft-storage.ts';
import { backlogResource, loadSession } from '../state/global-resources.ts';
import { currentPath } from '../state/router.ts';
import { Brand } from '../ui/brand.tsx';
import { IconButton } from '../ui/button.tsx';
import { ROLE_LABELS } from '../ui/labels.ts';

const NAV_LINKS: Record<ConsolePage, [label: string, icon: LucideIcon, group?: string]> = {
  tools: ['Tools', Wrench],
  approvals: ['Approvals', Inbox],
  activity: ['Activity', Activity],
  connections: ['Connections', KeyRound, 'Your systems'],
  'mcp-servers': ['MCP servers', Server],
  openapi: ['OpenAPI', FileJson],
  settings: ['Settings', Settings, 'Assistant'],
  setup: ['Setup', Rocket],
};

async function signOut(): Promise<void> {
  await api.delete('/session');
  deleteAllDrafts();
  await loadSession();
}

export function Sidebar({ member }: { member: Member }): JSX.Element {
  const isOpen = useSignal(false);
  const isChangingPassword = useSignal(false);
  const pendingApprovalCount = backlogResource.data.value?.awaitingStaff ?? 0;
  const countBadge = pendingApprovalCount > 0 && <span class="count">{pendingApprovalCount}</span>;
  return (
    <header class={isOpen.value ? 'sidebar open' : 'sidebar'}>
      <Brand />
      <button class="button menu" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
        <Menu /> Menu {countBadge}
      </button>
      <nav aria-label="Console" onClick={() => (isOpen.value = false)}>
        {CONSOLE_PAGES.filter((page) => member.role === 'owner' || page === 'approvals').map((page) => {
          const [label, Icon, group] = NAV_LINKS[page];
          return (
            <>
              {group && <p>{group}</p>}
              <a
                href={`/${page}`}
                aria-current={currentPath.value.split('/')[1] === page ? 'page' : undefined}
              >
                <Icon /> {label} {page === 'approvals' && countBadge}
              </a>
            </>
          );
        })}
      </nav>
      <div class="account">
        <span class="title-stack" title={member.email}>
          <b class="truncated">{member.name || member.email}</b>
          <small>{ROLE_LABELS[member.role]}</small>
        </span>
        {member.hasPassword && (
          <IconButton
            label="Change password"
            icon={KeyRound}
            onClick={() => (isChangingPassword.value = true)}
          />
        )}
        <IconButton label="Sign out" icon={LogOut} onClick={signOut} />
      </div>
      {isChangingPassword.value && <PasswordDialog onClose={() => (isChangingPassword.value = false)} />}
    </header>
  );
}
