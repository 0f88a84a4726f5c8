// Marks what the visitor's browser supplied, so that a forged ability can't be mistaken for one of the owner's tools.
import type { JSX } from 'preact';
import type { CallSources, CallWithSources } from '../../../protocol/admin/calls.ts';
import { formatLabel } from '../../../protocol/tools/names.ts';
import { Badge } from '../../ui/badge.tsx';
import { Notice } from '../../ui/notice.tsx';

/** `part` names what is marked, such as "title". */
export const BrowserBadge = ({ part }: { part: string }): JSX.Element => (
  <Badge tone="warning">{formatLabel(part)} from the browser</Badge>
);

/** For a list that has no `CallSources`, and for an ability whose title is the catalog's. */
export const AbilityBadge = (): JSX.Element => <Badge>Ability from the browser</Badge>;

/** For a row of a list, beside the call's title. */
export function TitleSourceBadge({ call }: { call: CallSources }): JSX.Element | null {
  if (call.undeclared) return <Badge tone="danger">Undeclared ability</Badge>;
  if (call.fromBrowser.includes('title')) return <BrowserBadge part="title" />;
  return call.fromBrowser.includes('inputSchema') ? <AbilityBadge /> : null;
}

export function SourceNotice({ call }: { call: CallWithSources }): JSX.Element | null {
  if (call.undeclared)
    return (
      <Notice tone="warning">
        <b>No owner has declared this ability.</b> Its name, title, labels and permission came from the
        visitor’s browser, which can invent them. It runs only in that browser.
      </Notice>
    );
  if (call.kind !== 'ability') return null;
  return <p class="muted">This ability is in the site’s catalog. It runs in the visitor’s browser.</p>;
}
