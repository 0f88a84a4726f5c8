import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Brand } from '../../ui/brand.tsx';

/** The layout of the pages that need no session. */
export function AuthLayout({
  title,
  description,
  children,
}: {
  title: string;
  description?: string;
  children: ComponentChildren;
}): JSX.Element {
  useLayoutEffect(() => {
    document.title = `${title} · Syncanix`;
    document.querySelector('input')?.focus();
  }, [title]);
  return (
    <main class="auth-layout">
      <Brand />
      <div class="card">
        <div class="heading">
          <div>
            <h1>{title}</h1>
            {description && <p>{description}</p>}
          </div>
        </div>
        {children}
      </div>
    </main>
  );
}
