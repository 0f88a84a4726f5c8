import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import type { List } from '../../../protocol/admin/lists.ts';
import type { SeenOrigin } from '../../../protocol/admin/live.ts';
import { rebaseDraft } from '../../forms/draft.ts';
import { saveSettings, settingsResource } from '../../state/global-resources.ts';
import { invalidateTopics } from '../../state/live-updates.ts';
import { useFullList, type Resource } from '../../state/resource.ts';
import { Button } from '../../ui/button.tsx';
import { splitLines } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';

export const useSeenOrigins = (): Resource<List<SeenOrigin>> =>
  useFullList('/origins', ['sightings', 'catalog']);

/** Loopback origins are allowed only while `allowedOrigins` is empty, so the first entry also adds those in use. */
async function allowOrigin(origin: string, seenOrigins: SeenOrigin[]): Promise<void> {
  const originsInUse = seenOrigins.flatMap((entry) => (entry.allowed ? entry.origin : []));
  const addOrigin = (origins: string[]) => [
    ...new Set([origin, ...(origins.length ? origins : originsInUse)]),
  ];
  const { allowedOrigins, version } = settingsResource.data.peek()!;
  await saveSettings({ allowedOrigins: addOrigin(allowedOrigins), version }).finally(() =>
    invalidateTopics('catalog'),
  );
  rebaseDraft<string>('/settings/network', 'allowedOrigins', (text) =>
    addOrigin(splitLines(text)).join('\n'),
  );
}

export function RefusedOrigins({ seenOrigins }: { seenOrigins: SeenOrigin[] }): JSX.Element {
  // One save at a time, since each needs the `version` that the previous one returned.
  const isSaving = useSignal(false);
  function saveOrigin(origin: string): Promise<void> {
    isSaving.value = true;
    return allowOrigin(origin, seenOrigins).finally(() => (isSaving.value = false));
  }
  return (
    <>
      {seenOrigins
        .filter(({ accepted, allowed }) => !accepted && !allowed)
        .map(({ origin, at }) => (
          <Notice
            key={origin}
            tone="warning"
            actions={
              <Button label={`Allow ${origin}`} disabled={isSaving.value} onClick={() => saveOrigin(origin)}>
                Allow
              </Button>
            }
          >
            <b>{origin}</b> was refused <Timestamp value={at} />. Allow it only if it is your site.
          </Notice>
        ))}
    </>
  );
}
