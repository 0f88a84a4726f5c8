import { Info, TriangleAlert, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { ALERT_KINDS, type Alert, type AlertKind } from '../../protocol/admin/alerts.ts';
import { listMissingIdentitySettings } from '../../protocol/admin/settings.ts';
import { api } from '../api/client.ts';
import { encodePath } from '../api/paths.ts';
import { alertsResource, settingsResource } from '../state/global-resources.ts';
import { invalidateTopics } from '../state/live-updates.ts';
import { currentPath } from '../state/router.ts';
import { IconButton } from '../ui/button.tsx';
import { ALERT_TITLES } from '../ui/labels.ts';

const LIMIT_ALERT_KINDS: readonly AlertKind[] = ['token_budget', 'token_share', 'storage_budget'];

/** The pages that show the condition themselves. */
const PAGES_BY_KIND: Partial<Record<AlertKind, string>> = {
  untrusted_proxy: '/setup',
  connection: '/connections',
};

async function dismissAlert(kind: AlertKind): Promise<void> {
  await api.delete(encodePath`/alerts/${kind}`);
  invalidateTopics('alerts');
}

const AlertBanner = ({ alert: { kind, message } }: { alert: Alert }): JSX.Element => (
  <p class="banner">
    <Info />
    <span>
      <b>{ALERT_TITLES[kind]}.</b> {message}{' '}
      {LIMIT_ALERT_KINDS.includes(kind) && <a href="/settings/limits">See the limits</a>}
      {kind === 'connection' && <a href="/connections">See the connections</a>}
      {kind === 'mcp_tools' && <a href="/tools?kind=mcp&enabled=false">Review them</a>}
      {kind === 'mcp_check' && <a href="/mcp-servers">See the MCP servers</a>}
      {kind === 'model_fallback' && <a href="/settings/model">Test the models</a>}
    </span>
    <IconButton label={`Dismiss: ${ALERT_TITLES[kind]}`} icon={X} onClick={() => dismissAlert(kind)} />
  </p>
);

/** For owners. Unlike `StatusBanners`, these scroll with the page. */
export function AlertBanners(): JSX.Element {
  const identity = settingsResource.data.value?.identity;
  // A fixed order keeps a recurring alert in its position.
  const visibleAlerts = ALERT_KINDS.filter((kind) => PAGES_BY_KIND[kind] !== currentPath.value).flatMap(
    (kind) => alertsResource.data.value?.items.find((alert) => alert.kind === kind) ?? [],
  );
  return (
    <div aria-live="polite">
      {identity && listMissingIdentitySettings(identity).length > 0 && (
        <p class="banner warning">
          <TriangleAlert />
          <span>
            <b>Your identity provider’s tokens are refused.</b> A JWKS URL needs an issuer and an audience.{' '}
            {currentPath.value !== '/settings/identity' && (
              <a href="/settings/identity">Set them under Identity</a>
            )}
          </span>
        </p>
      )}
      {visibleAlerts.map((alert) => (
        <AlertBanner key={alert.kind} alert={alert} />
      ))}
    </div>
  );
}
