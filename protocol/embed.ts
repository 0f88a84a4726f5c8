// The contract between the loader and the widget. Types only.
// A cached or bundled loader can be older than the widget that it starts, so add fields but never rename or remove one.
import type { JsonObject } from './json.ts';
import type {
  Action,
  Corner,
  Events,
  HeadersProvider,
  LoadOptions,
  StepUpProvider,
  TokenProvider,
} from './page-api.ts';

export interface Registration {
  action: Action;
  /** `inputSchema` as plain JSON Schema. */
  schema?: JsonObject;
}

/** The state that the site has set through the API. The loader mutates it in place. */
export interface Site {
  actions: Map<string, Registration>;
  open: boolean;
  position: Corner;
  context: JsonObject;
  texts: Record<string, string>;
  /** Empty for a guest, and undefined until the site has declared a user. */
  user?: string;
  tokenProvider?: TokenProvider | null;
  stepUpProvider?: StepUpProvider | null;
  headersProvider?: HeadersProvider | null;
  /** Messages from `send`, queued for the widget. */
  unsent: string[];
  /** The number of sign-outs in this page. */
  resets: number;

  // The loader of 0.1.0 sets none of these. Times are in ms since the epoch, or `UnknownTime` or `ReplayedTime`.
  /** When the site rendered this document. */
  renderedAt?: number;
  /** The time at which `user` was known to be correct. */
  userDeclaredAt?: number;
  /** The page has only called `setUser(null)`, as an application does while it loads its session. */
  isUserProvisional?: boolean;
  /** The time of this page's last sign-out. It is also in localStorage under `syncanix:reset-at`. */
  resetAt?: number;
}

/** The time of a declaration that may be older or newer than any other, as on a page from the HTTP cache. */
export type UnknownTime = 0;
/** The time of a declaration that Back or Forward replays from a cache. It is older than any other. */
export type ReplayedTime = 1;

/** In localStorage under `syncanix:user`, from the first open: the latest user key that any page declared. */
export interface UserDeclaration {
  user: string;
  at: number;
}

export interface Embed {
  site: Site;
  /** `server` is absolute, and ends with a slash. */
  options: LoadOptions;
  root: ShadowRoot;
  setOpen(open: boolean): void;
  emit<Name extends keyof Events>(event: Name, detail: Events[Name]): void;
}

export interface Widget {
  /** Called after each mutation of `site`. */
  changed(): void;
  dispose(): void;
}

/** What an outdated widget passes to the build that replaces it. The loader passes none. */
export interface Handover {
  /** The URLs of the entry files that have run in this page, oldest first. */
  widgetUrls: string[];
  /** The tab's session in its sessionStorage format, for a page where storage is forbidden. */
  session: unknown;
  /** The composer's text. It supersedes the stored draft, whose last write may not have been committed. */
  draft?: string;
}

export interface WidgetModule {
  start(embed: Embed, handover?: Handover): Widget;
}

/** In sessionStorage under `syncanix:resume`: the next page starts the widget at once, with its panel in this state. */
export type Resume = 'open' | 'closed';

/**
 * In localStorage under `syncanix`, from the first open. `known`: a visitor is stored. `forget`: a sign-out is pending.
 * `revoking`: the sign-out is applied in this browser, and the server has not acknowledged it.
 */
export type VisitorMark = 'known' | 'forget' | 'revoking';
