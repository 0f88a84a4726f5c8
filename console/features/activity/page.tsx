import './activity.css';
import type { ComponentChildren, JSX } from 'preact';
import { Page } from '../../ui/page.tsx';

const TABS = {
  '/activity': 'Audit log',
  '/activity/conversations': 'Conversations',
  '/activity/visitor': 'Export or erase',
};

export const ActivityPage = ({ children }: { children: ComponentChildren }): JSX.Element => (
  <Page
    title="Activity"
    description="Every call, every conversation, and every change to the rules."
    tabs={TABS}
  >
    {children}
  </Page>
);
