import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { OAuthDisconnection, OAuthStatus } from '../../../protocol/admin/mcp-oauth.ts';
import type { McpServerView } from '../../../protocol/admin/mcp-servers.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { invalidateTopics } from '../../state/live-updates.ts';
import { useResource, type Resource } from '../../state/resource.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { DescriptionList } from '../../ui/description-list.tsx';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { countCancelledCalls, describeCancellation } from '../tools/cancelled-calls.ts';
import { getMcpServerPath } from './dialog.tsx';
import { callbackFailure } from './oauth-callback.tsx';
import { OAuthDialog } from './oauth-dialog.tsx';

const getOAuthPath = (serverName: string): string => `${getMcpServerPath(serverName)}/oauth`;

/** An account is shared by all visitors, so it can't serve calls that use a visitor's own credentials. */
const canConnect = ({ runsOn, forwardToken }: McpServerView): boolean => runsOn === 'server' && !forwardToken;

export const useOAuthStatus = ({ name }: McpServerView): Resource<OAuthStatus> =>
  useResource(getOAuthPath(name), ['catalog', 'connections']);

interface OAuthCardProps {
  server: McpServerView;
  statusResource: Resource<OAuthStatus>;
  listingError: Error | undefined;
}

/** Whether the listing failed for want of a working account. `OAuthCard` then shows that, in place of the tools. */
export function needsAccount({ server, statusResource, listingError }: OAuthCardProps): boolean {
  if (!canConnect(server) || server.listConnection) return false;
  const hasGrantEnded = statusResource.data.value?.problem?.code === 'grant_ended';
  return (
    hasErrorCode(listingError, 'authorization_required') ||
    (hasGrantEnded && hasErrorCode(listingError, 'needs_attention'))
  );
}

async function disconnectAccount(serverName: string): Promise<void> {
  const path = getOAuthPath(serverName);
  const callCount = await countCancelledCalls('delete', path);
  const isConfirmed = await requestConfirmation({
    title: `Disconnect ${serverName}?`,
    body: `Its tools stay imported, but can’t use the account until you connect again. ${callCount ? describeCancellation(callCount) : ''}`,
    confirmLabel: 'Disconnect',
    isDanger: true,
  });
  if (!isConfirmed) return;
  const { revoked } = await api.delete<OAuthDisconnection>(path);
  invalidateTopics('catalog');
  if (revoked) showToast('Disconnected, and revoked the access at the provider.');
  else
    showToast(
      'Disconnected, but the provider did not revoke the access. Remove it in the account’s settings.',
      {
        isError: true,
      },
    );
}

function GrantDetails({ status, rejection }: { status: OAuthStatus; rejection?: Error }): JSX.Element {
  const { problem, issuer, scopes } = status;
  const message = problem?.message ?? rejection?.message;
  const stateBadge = message ? (
    <Badge tone="warning">Needs attention</Badge>
  ) : (
    <Badge tone="good">Connected</Badge>
  );
  return (
    <>
      {message && (
        <Notice tone="warning">
          {message}
          {problem?.code === 'token_request_failed' &&
            ' The account stays connected, and Syncanix keeps trying.'}
        </Notice>
      )}
      <DescriptionList items={{ Status: stateBadge, Provider: issuer, Scopes: scopes.join(', ') }} />
    </>
  );
}

/** The OAuth account of `server`: its state, and the buttons that connect and disconnect it. */
export function OAuthCard(props: OAuthCardProps): JSX.Element | null {
  const { server, statusResource: resource, listingError } = props;
  const isConnecting = useSignal(false);
  useEffect(() => () => (callbackFailure.value = undefined), []);

  const status = resource.data.value;
  if (!status)
    return resource.error.value ? (
      <ErrorNotice error={resource.error.value} onRetry={resource.reload} />
    ) : null;
  const hasGrant = status.state !== 'disconnected';
  const rejection = needsAccount(props) ? listingError : undefined;
  const isUrgent = !!rejection || (!!status.problem && status.problem.code !== 'token_request_failed');
  const failure = callbackFailure.value?.serverName === server.name && callbackFailure.value.message;
  // A server may list its tools to anyone and ask for a token only when one is called.
  const isOptional = canConnect(server) && !server.connection;
  if (!hasGrant && !isUrgent && !isOptional && !failure) return null;

  const actions = (
    <>
      {hasGrant && <Button onClick={() => disconnectAccount(server.name)}>Disconnect</Button>}
      <Button variant={isUrgent ? 'primary' : undefined} onClick={() => (isConnecting.value = true)}>
        {hasGrant ? 'Reconnect' : 'Connect'}
      </Button>
    </>
  );
  const invitation = isUrgent
    ? `This server ${server.connection ? `did not accept ${server.connection}, and ` : ''}asks for authorization. Connect an account to see its tools.`
    : 'None is connected. Connect one if this server’s tools need an OAuth sign-in.';
  return (
    <Card
      title="Account"
      description={hasGrant ? 'Every call to this server’s tools acts as this account.' : invitation}
      actions={actions}
    >
      {failure && (
        <Notice tone="danger" role="alert">
          {failure}
        </Notice>
      )}
      {hasGrant && <GrantDetails status={status} rejection={rejection} />}
      {isConnecting.value && (
        <OAuthDialog serverName={server.name} status={status} onClose={() => (isConnecting.value = false)} />
      )}
    </Card>
  );
}
