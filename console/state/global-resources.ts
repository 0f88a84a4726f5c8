// Resources that several pages share. `Layout` keeps them up to date while a member is signed in.
import type { Alert } from '../../protocol/admin/alerts.ts';
import type { List } from '../../protocol/admin/lists.ts';
import type { LiveTopic } from '../../protocol/admin/live.ts';
import type { SettingsPatch, SettingsView } from '../../protocol/admin/settings.ts';
import type { Backlog } from '../../protocol/admin/statistics.ts';
import type { Role, Session } from '../../protocol/admin/team.ts';
import { api, session } from '../api/client.ts';
import { startLiveUpdates, subscribeToTopics } from './live-updates.ts';
import { createResource, type Resource } from './resource.ts';

export const settingsResource = createResource<SettingsView>();
export const alertsResource = createResource<List<Alert>>();
export const backlogResource = createResource<Backlog>();

export async function saveSettings(patch: SettingsPatch): Promise<void> {
  settingsResource.set(await api.patch<SettingsView>('/settings', patch));
}

export async function loadSession(): Promise<void> {
  session.value = await api.get<Session>('/session');
}

function refreshSession(): void {
  // The "Reconnecting" banner already reports a failure.
  loadSession().catch(() => {});
}

/** Loads the resource from `path`. The returned function also clears it, since the next member may not be an owner. */
function startOwnerResource<Data>(resource: Resource<Data>, path: string, topic: LiveTopic): () => void {
  const stopLoading = resource.start((signal) => api.get(path, signal));
  const unsubscribe = subscribeToTopics([topic], resource.refresh);
  return () => {
    stopLoading();
    unsubscribe();
    resource.data.value = undefined;
  };
}

/** Starts the live updates and the resources that `role` may read. Returns a function that stops them. */
export function startGlobalResources(role: Role): () => void {
  const disposers = [
    startLiveUpdates(),
    backlogResource.start((signal) => api.get('/statistics/backlog', signal)),
    subscribeToTopics(['calls', 'catalog'], backlogResource.refresh),
    subscribeToTopics(['team'], refreshSession),
  ];
  if (role === 'owner') {
    disposers.push(
      startOwnerResource(settingsResource, '/settings', 'catalog'),
      startOwnerResource(alertsResource, '/alerts', 'alerts'),
    );
  }
  return () => {
    for (const dispose of disposers) dispose();
  };
}
