import { Check, ChevronLeft, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { CallWithSources } from '../../../protocol/admin/calls.ts';
import { api } from '../../api/client.ts';
import { hasErrorCode } from '../../api/errors.ts';
import { encodePath } from '../../api/paths.ts';
import { deleteDraft, useDraft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { invalidateTopics } from '../../state/live-updates.ts';
import { Button } from '../../ui/button.tsx';
import { CallDetails, useCall } from '../activity/call.tsx';
import { ErasableResourceView } from '../activity/erasable-resource-view.tsx';

type Decision = 'approve' | 'reject';

export const getNoteDraftKey = (callId: string): string => `note:${callId}`;

/** A separate component, so that typing the note does not render the arguments again. */
function DecisionForm({
  call,
  onDecide,
}: {
  call: CallWithSources;
  onDecide(decision: Decision, note: string): Promise<void>;
}): JSX.Element {
  const { values, bindField } = useDraft({ note: '' }, { storageKey: getNoteDraftKey(call.id) });
  return (
    <div class="decision">
      <TextField label="Note to the visitor (optional)" {...bindField('note')} />
      <Button icon={X} onClick={() => onDecide('reject', values.note)}>
        Reject
      </Button>
      <Button
        variant="primary"
        icon={Check}
        disabled={!!call.hold}
        onClick={() => onDecide('approve', values.note)}
      >
        Approve
      </Button>
    </div>
  );
}

interface ReviewPanelProps {
  id: string;
  inboxPath: string;
  nextPath?: string;
}

export function ReviewPanel({ id, inboxPath, nextPath }: ReviewPanelProps): JSX.Element {
  const callResource = useCall(id);
  const sectionRef = useRef<HTMLElement>(null);

  const state = callResource.data.value?.state;
  const isClosed =
    hasErrorCode(callResource.error.value, 'not_found') || (!!state && state !== 'awaiting_staff');
  useEffect(() => {
    if (isClosed) deleteDraft(getNoteDraftKey(id));
  }, [isClosed]);

  async function submitDecision(decision: Decision, note: string): Promise<void> {
    try {
      callResource.set(
        await api.post<CallWithSources>(encodePath`/calls/${id}/${decision}`, {
          note: note.trim() || undefined,
        }),
      );
      // The focused button is about to be removed.
      sectionRef.current?.focus({ preventScroll: true });
    } finally {
      invalidateTopics('calls');
    }
  }

  const nextLink = (
    <a class="button" href={nextPath ?? '/approvals'}>
      {nextPath ? 'Next request' : 'Back to the inbox'}
    </a>
  );
  return (
    <section class="review" aria-label="Request" ref={sectionRef} tabIndex={-1}>
      <a class="back" href={inboxPath}>
        <ChevronLeft /> All requests
      </a>
      <ErasableResourceView resource={callResource} noun="request" actions={nextLink}>
        {(call) => (
          <CallDetails call={call}>
            {call.state === 'awaiting_staff' ? (
              <DecisionForm call={call} onDecide={submitDecision} />
            ) : (
              <div class="row">{nextLink}</div>
            )}
          </CallDetails>
        )}
      </ErasableResourceView>
    </section>
  );
}
