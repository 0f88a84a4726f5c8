// The widget's entry, which the loader fetches on first use.
import type { Embed, Handover, Widget, WidgetModule } from '../protocol/embed.ts';
import { createIdentityTracker } from './state/identity-tracker.ts';
import { createSession, restoreSession, toStoredSession } from './state/session.ts';
import {
  readWasPanelOpen,
  writeResumeMode,
  writeStoredSession,
  type StoredSession,
} from './state/storage.ts';
import type { ScopeHost } from './state/scope-host.ts';
import { createVisitorScope, type VisitorScope } from './app/visitor-scope.ts';
import { sleep, waitForPageLoad, withTimeout } from './platform/timeouts.ts';

const PAGE_LOAD_TIMEOUT_MS = 10_000;
/** How long a loaded page has to declare a signed-in user, before it is treated as a guest's. */
const IDENTIFY_GRACE_MS = 2_000;
/** Longer than the interval between keystrokes, so that an unchanged draft means that typing has paused. */
const IDLE_POLL_INTERVAL_MS = 1_000;

/** Starts the widget. The name is part of `WidgetModule`, which cached loaders call. */
export function start(embed: Embed, handover?: Handover): Widget {
  const { site } = embed;
  const lifetime = new AbortController();
  const listenerOptions = { signal: lifetime.signal };
  const identity = createIdentityTracker(embed);
  const widgetUrls = [...(handover?.widgetUrls ?? []), import.meta.url];
  let session = restoreSession(handover?.session as StoredSession | undefined);
  session.handoverDraft = handover?.draft;
  let scope: VisitorScope | undefined;
  /** The widget of an upgraded server, once it has taken over. */
  let successor: Widget | undefined;
  let lastInputs = readIdentityInputs();

  const host: ScopeHost = {
    embed,
    identity,
    widgetUrls,
    restart(nextSession) {
      const lastSession = scope!.dispose();
      session = nextSession ?? lastSession;
      startScope();
    },
    send(text) {
      site.unsent.push(text);
      scope?.applySiteChange();
    },
    upgrade() {
      // If the server is unreachable, this widget stays and displays its own failure.
      upgradeWidget().catch(() => {});
    },
  };

  function readIdentityInputs() {
    const { user, latestUser, generation } = identity.getIdentity(false);
    return { generation, declarations: [user.user, user.at, latestUser?.user, site.tokenProvider] };
  }

  function startScope() {
    lastInputs = readIdentityInputs();
    scope = createVisitorScope(host, session);
    scope.applySiteChange();
  }

  function endScope() {
    if (!scope) return;
    session = scope.dispose();
    scope = undefined;
    writeStoredSession(toStoredSession(session));
  }

  /** Reacts to what this page or another tab has declared about the user. */
  function checkIdentity() {
    if (!scope) return;
    const previousInputs = lastInputs;
    lastInputs = readIdentityInputs();
    if (lastInputs.generation > Math.max(previousInputs.generation, session.visitor?.generation ?? 0))
      host.restart(createSession(session.tab, session.visitor));
    else if (lastInputs.declarations.some((value, index) => value !== previousInputs.declarations[index]))
      scope.identify();
  }

  /** Imports the server's current widget, and hands over to it if it is a different build. */
  async function upgradeWidget(): Promise<void> {
    const latestModule: WidgetModule = await import(
      /* @vite-ignore */ `${embed.options.server}chat.js?${Date.now()}`
    );
    if (latestModule.start === start) return;
    // The successor hides `draft` until it has connected, so a keystroke in that interval would start a new line.
    let draft: string | undefined = '';
    while (scope?.isBusy() || draft !== scope?.getDraft()) {
      draft = scope?.getDraft();
      await sleep(IDLE_POLL_INTERVAL_MS, lifetime.signal);
    }
    // There is no scope after `dispose`, after another upgrade, or in the back/forward cache.
    if (!scope) return;
    const hostFocus = embed.root.activeElement ? null : (document.activeElement as HTMLElement | null);
    lifetime.abort();
    endScope();
    // These sign-outs are applied. Without localStorage, the successor would apply them again.
    site.resets = 0;
    successor = latestModule.start(embed, { widgetUrls, session: toStoredSession(session), draft });
    // The new panel must neither take the focus from the host page, nor lose it.
    (hostFocus ?? embed.root.querySelector('textarea'))?.focus();
  }

  async function endGracePeriodLater() {
    await withTimeout(PAGE_LOAD_TIMEOUT_MS, lifetime.signal, waitForPageLoad(lifetime.signal));
    await sleep(IDENTIFY_GRACE_MS, lifetime.signal);
    identity.endGracePeriod();
    scope?.identifyIfPending();
  }

  // Nothing is left running in the back/forward cache, and the session that later pages stored is read on return.
  addEventListener('pagehide', endScope, listenerOptions);
  addEventListener(
    'pageshow',
    ({ persisted }) => {
      if (!persisted) return;
      session = restoreSession(toStoredSession(session));
      embed.setOpen(readWasPanelOpen() ?? site.open);
      startScope();
    },
    listenerOptions,
  );
  addEventListener('storage', checkIdentity, listenerOptions);

  startScope();
  endGracePeriodLater().catch(console.error);

  return {
    changed() {
      checkIdentity();
      scope?.applySiteChange();
      successor?.changed();
    },
    dispose() {
      lifetime.abort();
      endScope();
      successor?.dispose();
      writeResumeMode();
    },
  };
}
