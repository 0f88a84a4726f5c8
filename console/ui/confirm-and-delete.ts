import { api } from '../api/client.ts';
import { invalidateTopics } from '../state/live-updates.ts';
import { navigateTo } from '../state/router.ts';
import { requestConfirmation } from './confirmation.tsx';
import { showToast } from './toasts.tsx';

export interface DeletionOptions {
  name: string;
  /** The record's path in the admin API. */
  path: string;
  /** Shown in the confirmation dialog. */
  consequence: string;
  /** Where to go afterwards, from a page that shows only this record. */
  redirectPath?: string;
}

/** Deletes a catalog record after a confirmation. Resolves to whether it was deleted. */
export async function confirmAndDelete({
  name,
  path,
  consequence,
  redirectPath,
}: DeletionOptions): Promise<boolean> {
  if (
    !(await requestConfirmation({
      title: `Delete ${name}?`,
      body: consequence,
      confirmLabel: 'Delete',
      isDanger: true,
    }))
  )
    return false;
  await api.delete(path);
  if (redirectPath) navigateTo(redirectPath, { replace: true });
  else invalidateTopics('catalog');
  showToast(`Deleted ${name}.`);
  return true;
}
