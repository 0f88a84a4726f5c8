import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { getStateServerName } from '../../../protocol/admin/mcp-oauth.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { currentPath, getQueryParam, navigateTo } from '../../state/router.ts';
import { Page } from '../../ui/page.tsx';
import { showToast } from '../../ui/toasts.tsx';
import { getMcpServerPath } from './dialog.tsx';

/** Why the last callback failed. The page of `serverName` shows it. */
export const callbackFailure = signal<{ serverName: string; message: string }>();

/** Sends the provider's response to the server, then replaces this history entry, whose URL holds the code. */
async function completeAuthorization(serverName: string): Promise<void> {
  const callbackPath = currentPath.value;
  const serverPath = getMcpServerPath(serverName);
  try {
    await api.post(`${serverPath}/oauth/callback`, { callbackUrl: location.href });
    showToast(`Connected ${serverName}.`);
  } catch (error) {
    // The sign-in page replaces this one at the same URL, and the callback is sent again afterwards.
    if (hasErrorCode(error, 'unauthorized')) return;
    // The page of a deleted server says so itself.
    if (!hasErrorCode(error, 'not_found'))
      callbackFailure.value = { serverName, message: (error as Error).message };
  }
  if (currentPath.value === callbackPath) navigateTo(serverPath, { replace: true });
}

/** The page to which an OAuth provider redirects the owner. */
export function OAuthCallbackPage(): JSX.Element {
  useLayoutEffect(() => {
    const serverName = getStateServerName(getQueryParam('state'));
    if (serverName) void completeAuthorization(serverName);
    else navigateTo('/mcp-servers', { replace: true });
  }, []);
  return <Page title="Connecting…" description="Syncanix is completing the sign-in." isNarrow />;
}
