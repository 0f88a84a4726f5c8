import { ChevronLeft } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { currentPath } from '../state/router.ts';

interface SectionProps {
  title: ComponentChildren;
  description?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

interface PageProps extends SectionProps {
  title: string;
  backLink?: [href: string, label: string];
  /** Tab labels, keyed by path. */
  tabs?: Record<string, string>;
  isNarrow?: boolean;
}

export function Page({
  title,
  description,
  actions,
  backLink,
  tabs = {},
  isNarrow,
  children,
}: PageProps): JSX.Element {
  const headingRef = useRef<HTMLHeadingElement>(null);
  const activeTabPath = Object.keys(tabs).findLast((href) => `${currentPath.value}/`.startsWith(`${href}/`));

  useLayoutEffect(() => {
    document.title = [activeTabPath && tabs[activeTabPath], title, 'Syncanix'].filter(Boolean).join(' · ');
    document.querySelector('.tabs [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [title, activeTabPath]);
  // Client-side navigation loads no document, so the focus is what announces the page to a screen reader.
  useLayoutEffect(() => {
    headingRef.current?.focus();
    scrollTo(0, 0);
  }, []);

  return (
    <div class={isNarrow ? 'page narrow' : 'page'}>
      <div class="heading">
        <div>
          {backLink && (
            <a class="back" href={backLink[0]}>
              <ChevronLeft /> {backLink[1]}
            </a>
          )}
          <h1 ref={headingRef} tabIndex={-1}>
            {title}
          </h1>
          {description && <p>{description}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {activeTabPath && (
        <nav class="tabs" aria-label="Sections">
          {Object.entries(tabs).map(([href, label]) => (
            <a href={href} aria-current={href === activeTabPath ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
      )}
      {children}
    </div>
  );
}

export const Card = (props: SectionProps): JSX.Element => <Section className="card" {...props} />;

export function Section({
  title,
  description,
  actions,
  className = 'stack',
  children,
}: SectionProps & { className?: string }): JSX.Element {
  const titleId = useId();
  return (
    <section class={className} aria-labelledby={titleId}>
      <div class="heading">
        <div>
          <h2 id={titleId}>{title}</h2>
          {description && <p>{description}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}
