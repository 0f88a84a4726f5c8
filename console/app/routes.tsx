import type { ComponentChildren } from 'preact';
import { OAUTH_CALLBACK_PATH } from '../../protocol/admin/mcp-oauth.ts';
import { AuditLog } from '../features/activity/audit.tsx';
import { CallPage } from '../features/activity/call.tsx';
import { ConversationList, ConversationPage } from '../features/activity/conversations.tsx';
import { ActivityPage } from '../features/activity/page.tsx';
import { VisitorDataSection } from '../features/activity/visitor-data.tsx';
import { ApprovalsPage } from '../features/approvals/page.tsx';
import { AvailabilitySection } from '../features/availability/list.tsx';
import { RulePage } from '../features/availability/rule-editor.tsx';
import { ViewAsPage } from '../features/availability/view-as.tsx';
import { ConnectionsPage } from '../features/connections/page.tsx';
import { EditToolPage, NewToolPage } from '../features/editor/page.tsx';
import { McpServersPage } from '../features/mcp-servers/list.tsx';
import { OAuthCallbackPage } from '../features/mcp-servers/oauth-callback.tsx';
import { McpServerPage } from '../features/mcp-servers/server.tsx';
import { ImportPage } from '../features/openapi/import.tsx';
import { ImportsPage } from '../features/openapi/list.tsx';
import { AssistantSettings } from '../features/settings/assistant.tsx';
import { IdentitySettings } from '../features/settings/identity.tsx';
import { LimitSettings } from '../features/settings/limits.tsx';
import { McpSurfaceSettings } from '../features/settings/mcp-surface.tsx';
import { ModelSettings } from '../features/settings/model.tsx';
import { NetworkSettings } from '../features/settings/network.tsx';
import { SettingsForm, SettingsPage, type SettingsSection } from '../features/settings/page.tsx';
import { SetupPage } from '../features/setup/page.tsx';
import { TeamSection } from '../features/team/members.tsx';
import { AbilitiesSection } from '../features/tools/abilities.tsx';
import { ReviewNotice } from '../features/openapi/review-notice.tsx';
import { CapabilitiesSection } from '../features/tools/capabilities.tsx';
import { ToolsPage } from '../features/tools/page.tsx';
import { WebhooksSection } from '../features/webhooks/list.tsx';
import { WebhookPage } from '../features/webhooks/page.tsx';
import { Page } from '../ui/page.tsx';

const createSettingsRoute = (section: SettingsSection) => () => (
  <SettingsPage children={<SettingsForm section={section} />} />
);

/** A final `*` matches one path segment, which is passed to the function. */
const ROUTES: Record<string, (segment: string) => ComponentChildren> = {
  '/tools': () => <ToolsPage section={CapabilitiesSection} notice={<ReviewNotice />} />,
  '/tools/availability': () => <ToolsPage section={AvailabilitySection} />,
  '/tools/availability/view-as': () => <ViewAsPage />,
  '/tools/availability/rule/*': (name) => <RulePage key={name} name={name} />,
  '/tools/abilities': () => <ToolsPage section={AbilitiesSection} />,
  '/tools/new': () => <NewToolPage />,
  '/tools/edit/*': (name) => <EditToolPage key={name} name={name} />,
  '/approvals': () => <ApprovalsPage />,
  '/approvals/*': (id) => <ApprovalsPage id={id} />,
  '/activity': () => <ActivityPage children={<AuditLog />} />,
  '/activity/calls/*': (id) => <CallPage key={id} id={id} />,
  '/activity/conversations': () => <ActivityPage children={<ConversationList />} />,
  '/activity/conversations/*': (id) => <ConversationPage key={id} id={id} />,
  '/activity/visitor': () => <ActivityPage children={<VisitorDataSection />} />,
  '/connections': () => <ConnectionsPage />,
  '/mcp-servers': () => <McpServersPage />,
  '/mcp-servers/*': (name) => <McpServerPage key={name} name={name} />,
  [OAUTH_CALLBACK_PATH]: () => <OAuthCallbackPage />,
  '/openapi': () => <ImportsPage />,
  '/openapi/new': () => <ImportPage />,
  '/openapi/again/*': (name) => <ImportPage key={name} name={name} />,
  '/settings': createSettingsRoute(AssistantSettings),
  '/settings/model': createSettingsRoute(ModelSettings),
  '/settings/network': createSettingsRoute(NetworkSettings),
  '/settings/identity': createSettingsRoute(IdentitySettings),
  '/settings/mcp': createSettingsRoute(McpSurfaceSettings),
  '/settings/limits': createSettingsRoute(LimitSettings),
  '/settings/webhooks': () => <SettingsPage children={<WebhooksSection />} />,
  '/settings/webhooks/*': (name) => <WebhookPage key={name} name={name} />,
  '/settings/team': () => <SettingsPage children={<TeamSection />} />,
  '/setup': () => <SetupPage />,
};

export function renderRoute(path: string): ComponentChildren {
  const lastSegmentIndex = path.lastIndexOf('/') + 1;
  const renderPage = ROUTES[path] ?? ROUTES[`${path.slice(0, lastSegmentIndex)}*`];
  return renderPage ? (
    renderPage(decodeURIComponent(path.slice(lastSegmentIndex)))
  ) : (
    <Page title="Page not found" description="The console has no page at this address.">
      <a href="/tools">Go to the tools</a>
    </Page>
  );
}
