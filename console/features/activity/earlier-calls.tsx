import type { JSX } from 'preact';
import type { CallWithSources, EarlierCalls } from '../../../protocol/admin/calls.ts';
import { describeCall } from '../../../protocol/display/describe-call.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { isOwnerSignedIn } from '../../api/client.ts';
import { encodePath, withQuery } from '../../api/paths.ts';
import { useResource } from '../../state/resource.ts';
import { ResourceView } from '../../ui/resource-view.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { FieldList } from '../../ui/value-view.tsx';
import { getDisplaySchema } from './argument-labels.ts';
import { CallStateBadge } from './call-state.tsx';
import { getCallPath } from './transcript.tsx';

/** What else the same user has asked of this tool, so that staff notice a duplicate or a series of small amounts. */
export function EarlierCallList({ call }: { call: CallWithSources }): JSX.Element {
  const earlierCalls = useResource<EarlierCalls>(encodePath`/calls/${call.id}/earlier`, ['calls']);
  const inputSchema = getDisplaySchema(call);
  const argumentNames = Object.keys(call.args);
  const getSortIndex = (key: string) =>
    argumentNames.includes(key) ? argumentNames.indexOf(key) : argumentNames.length;
  /** This call's arguments come first and in its order, so that rows can be compared. */
  const listFields = (args: JsonObject) =>
    describeCall({ args, inputSchema }).argumentFields.toSorted(
      (a, b) => getSortIndex(a.key) - getSortIndex(b.key),
    );
  const subject = call.user === null ? { visitor: call.visitor } : { user: call.user };
  return (
    <section class="field" aria-label="Other calls of this tool">
      <h3>Their other calls of this tool</h3>
      <ResourceView resource={earlierCalls}>
        {({ items, hasMore }) => (
          <>
            {!items.length && <p class="muted">None is on record.</p>}
            {items.length > 0 && (
              <ol class="earlier-calls" tabIndex={0} aria-label="Calls, newest first">
                {items.map((item) => {
                  const timestamp = <Timestamp value={item.createdAt} />;
                  return (
                    <li key={item.id}>
                      <div class="row tight">
                        <CallStateBadge {...item} />
                        {isOwnerSignedIn() ? <a href={getCallPath(item.id)}>{timestamp}</a> : timestamp}
                        {item.approvedBy && <span class="muted">Approved by {item.approvedBy}</span>}
                      </div>
                      {item.args ? (
                        <FieldList fields={listFields(item.args)} />
                      ) : (
                        <i>The arguments are too long to list.</i>
                      )}
                    </li>
                  );
                })}
              </ol>
            )}
            {hasMore && (
              <p class="muted">
                These are the latest {items.length}.{' '}
                {isOwnerSignedIn() && (
                  <a href={withQuery('/activity', { type: 'call', tool: call.tool, ...subject })}>See all</a>
                )}
              </p>
            )}
          </>
        )}
      </ResourceView>
    </section>
  );
}
