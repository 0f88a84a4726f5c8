import type { ConnectionTest } from '../../../protocol/admin/connections.ts';
import { api } from '../../api/client.ts';
import { encodePath } from '../../api/paths.ts';
import { invalidateTopics } from '../../state/live-updates.ts';
import { showToast } from '../../ui/toasts.tsx';

/** Has the server request a token for the OAuth connection `name`. Throws the cause if it gets none. */
export async function testConnection(name: string): Promise<void> {
  const { ok, message } = await api.post<ConnectionTest>(encodePath`/connections/${name}/test`);
  invalidateTopics('connections');
  if (!ok) throw new Error(message);
  showToast(message);
}
