import { getDefaultRunsOn, type RunsOn } from '../../../protocol/tools/remote.ts';

/** How a request is sent: by whom, and with what credential. Tools, MCP servers and OpenAPI imports all have one. */
export interface Route {
  runsOn: RunsOn | null;
  connection: string | null;
  forwardToken: boolean;
}

/** A `Route` as form fields, where an empty string stands for null. Drafts store these keys. */
export interface RouteValues {
  runsOn: RunsOn | '';
  connection: string;
  forwardToken: boolean;
}

/** A `runsOn` that equals the default for `url` becomes empty, so that it follows a later edit of the URL. */
export const toRouteValues = (route?: Route, url?: string): RouteValues => ({
  runsOn: url && route?.runsOn === getDefaultRunsOn(url) ? '' : (route?.runsOn ?? ''),
  connection: route?.connection ?? '',
  forwardToken: route?.forwardToken ?? false,
});

export const toRoute = ({ runsOn, connection, forwardToken }: RouteValues): Route => ({
  runsOn: runsOn || null,
  connection: connection || null,
  forwardToken,
});

export function describeRoute({ runsOn, connection }: Route): string {
  if (runsOn === 'browser') return 'The visitor’s browser';
  return connection ? `The server, with ${connection}` : 'The server';
}
