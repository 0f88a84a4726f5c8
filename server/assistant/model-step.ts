import type { ReplyOrigin } from '../conversations/request-record.ts';
import type { PageReference } from '../conversations/stored-page.ts';
import type { History } from './prompt/history.ts';
import type { Provider } from './providers/clients.ts';

/** One model request, with the state of the conversation when it started. */
export interface ModelStep {
  conversationId: string;
  /** Identifies both the lease and the reply's entry. */
  id: string;
  /** The position that is reserved for the reply. */
  seq: number;
  /** The size of the entry at `seq`, which has only the request's record so far. */
  entryBytes: number;
  provider: Provider;
  origin: ReplyOrigin;
  tab: string;
  /** Only a reference, so that a slow reply does not keep a large page in memory. */
  pageReference: PageReference | undefined;
  pageUrl: string | undefined;
  /** The built-in tools that the request included. */
  builtInToolNames: string[];
  /** The site's tools whose instructions the request had. Undefined if it had every offered tool as written. */
  describedToolNames: string[] | undefined;
  history: History;
}
