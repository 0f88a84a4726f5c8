import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { LINK_FRAGMENT } from '../../protocol/admin/team.ts';
import { session } from '../api/client.ts';
import { AuthLayout } from '../features/team/auth-layout.tsx';
import { linkToken, OneTimeLinkPage } from '../features/team/one-time-link.tsx';
import { SignInPage } from '../features/team/sign-in.tsx';
import { loadSession } from '../state/global-resources.ts';
import { useLoader } from '../state/resource.ts';
import { buildCurrentUrl, currentHash, navigateTo } from '../state/router.ts';
import { ConfirmationDialog } from '../ui/confirmation.tsx';
import { ErrorNotice } from '../ui/notice.tsx';
import { ToastRegion } from '../ui/toasts.tsx';
import { Layout } from './layout.tsx';

function RootView(): JSX.Element | null {
  const sessionResource = useLoader('session', loadSession);

  // Removes the token from the address bar at once, so that it is not bookmarked or seen on a shared screen.
  useLayoutEffect(() => {
    if (!currentHash.value.startsWith(LINK_FRAGMENT)) return;
    linkToken.value = currentHash.value.slice(LINK_FRAGMENT.length);
    navigateTo(buildCurrentUrl({}), { replace: true });
  }, [currentHash.value]);

  if (sessionResource.error.value)
    return (
      <AuthLayout title="The console can’t start">
        <ErrorNotice error={sessionResource.error.value} onRetry={sessionResource.reload} />
      </AuthLayout>
    );
  if (!session.value) return null;
  if (linkToken.value) return <OneTimeLinkPage key={linkToken.value} token={linkToken.value} />;
  const { member, needsSetup } = session.value;
  return member ? (
    <Layout key={member.id + member.role} member={member} />
  ) : (
    <SignInPage needsSetup={needsSetup} />
  );
}

export const App = (): JSX.Element => (
  <>
    <RootView />
    <ConfirmationDialog />
    <ToastRegion />
  </>
);
