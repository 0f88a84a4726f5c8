import type { Embed } from '../../protocol/embed.ts';
import type { IdentityTracker } from './identity-tracker.ts';
import type { Session } from './session.ts';

/** What a visitor's scope gets from the widget, which outlives it. */
export interface ScopeHost {
  embed: Embed;
  identity: IdentityTracker;
  /** The URLs of the entry files that have run in this page, ending with the running one. */
  widgetUrls: string[];
  /** Disposes of the scope and starts another, with `session` or else the scope's own. */
  restart(session?: Session): void;
  /** Sends a message in the current scope. */
  send(text: string): void;
  /** Replaces this widget with the server's current one, if the server was upgraded. */
  upgrade(): void;
}
