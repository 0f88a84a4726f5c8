import './layout.css';
import type { JSX } from 'preact';
import { useErrorBoundary, useLayoutEffect } from 'preact/hooks';
import type { Member } from '../../protocol/admin/team.ts';
import { startGlobalResources } from '../state/global-resources.ts';
import { currentPath, navigateTo } from '../state/router.ts';
import { ErrorNotice } from '../ui/notice.tsx';
import { AlertBanners } from './alert-banners.tsx';
import { renderRoute } from './routes.tsx';
import { Sidebar } from './sidebar.tsx';
import { StatusBanners } from './status-banners.tsx';

/** A separate component, so that the error boundary also catches a path that can't be decoded. */
const RoutedPage = (): JSX.Element => <>{renderRoute(currentPath.value)}</>;

function CurrentPage({ role }: Pick<Member, 'role'>): JSX.Element | null {
  const [error, resetError] = useErrorBoundary();
  const isForbidden = role !== 'owner' && !/^\/approvals(\/|$)/.test(currentPath.value);
  useLayoutEffect(() => {
    if (isForbidden) navigateTo('/approvals', { replace: true });
    if (error) resetError();
  }, [currentPath.value]);
  if (error) return <ErrorNotice error={error} onRetry={resetError} />;
  return isForbidden ? null : <RoutedPage />;
}

function skipToContent(event: Event): void {
  event.preventDefault();
  document.querySelector('h1')?.focus();
}

export function Layout({ member }: { member: Member }): JSX.Element {
  useLayoutEffect(() => startGlobalResources(member.role), []);
  return (
    <div class="layout">
      <a class="skip button" href="#main" onClick={skipToContent}>
        Skip to content
      </a>
      <Sidebar member={member} />
      <main id="main">
        <StatusBanners />
        <AlertBanners />
        <CurrentPage role={member.role} />
      </main>
    </div>
  );
}
