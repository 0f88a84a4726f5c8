import type { Embed, Site } from '../protocol/embed.ts';
import type { Corner, LoadOptions, Syncanix } from '../protocol/page-api.ts';
import { createMount, type Mount } from './mount.ts';
import { hasPendingSignOut, markSignOut } from './storage.ts';
import { declareUser, getRenderTime, isReplaying, type DeclarationSource } from './user-tracker.ts';
import { assertOption, createRegistration, parseContext } from './validation.ts';

const CORNERS: Corner[] = ['bottom-right', 'bottom-left', 'top-right', 'top-left'];

const isCorner = (value?: string): value is Corner => CORNERS.includes(value as Corner);

/** Logs an exception from the site's `callback`, so that it stops neither other callbacks nor the widget. */
function callSafely<T>(callback: (value: T) => void, value: T) {
  try {
    callback(value);
  } catch (error) {
    console.error(error);
  }
}

/** Returns `window.syncanix`, creating it unless another copy of the loader has. Runs any queued callbacks. */
export function installApi(options?: LoadOptions): Syncanix {
  const existingGlobal = window.syncanix;
  // An element with the id "syncanix" is also exposed under that name.
  const api = existingGlobal && 'load' in existingGlobal ? existingGlobal : createApi();
  window.syncanix = api;
  if (options) api.load(options);
  if (Array.isArray(existingGlobal)) existingGlobal.forEach(api.push);
  return api;
}

function createApi(): Syncanix {
  const site: Site = {
    actions: new Map(),
    open: false,
    position: 'bottom-right',
    context: {},
    texts: {},
    unsent: [],
    resets: 0,
    renderedAt: getRenderTime(),
  };
  const listeners = new Set<[string, (detail: never) => void]>();
  let options: LoadOptions | undefined;
  let mounted: Mount | undefined;

  function updateSite(fields?: Partial<Site>) {
    Object.assign(site, fields);
    mounted?.update();
  }

  const emitEvent: Embed['emit'] = (event, detail) => {
    // A copy, because a listener may add or remove listeners.
    for (const [name, listener] of new Set(listeners))
      if (name === event) callSafely(listener, detail as never);
  };

  function setOpen(open: boolean) {
    if (open === site.open) return;
    updateSite({ open });
    emitEvent(open ? 'open' : 'close', undefined);
  }

  function signOutVisitor(resetAt: number) {
    markSignOut(resetAt);
    if (hasPendingSignOut()) mounted?.start();
    updateSite({ resets: site.resets + 1, resetAt, unsent: [] });
  }

  function setUser(key: Parameters<Syncanix['setUser']>[0], source: DeclarationSource) {
    if (declareUser(site, `${key ?? ''}`, source)) signOutVisitor(site.userDeclaredAt!);
    else updateSite();
  }

  function ensureMounted() {
    if (options) mounted ??= createMount({ site, options, setOpen, emit: emitEvent });
  }

  const api: Syncanix = {
    push: (callback) => callSafely(callback, api),
    load(nextOptions) {
      assertOption(nextOptions?.server, 'server', 'the address of the Syncanix server');
      // After a body swap, the new copy of the tag may be the only indication of a sign-out.
      if (
        nextOptions.user !== options?.user ||
        (nextOptions.user !== undefined && nextOptions.user === site.user)
      ) {
        const tagSource = mounted?.isRestoringHistory() ? 'restored' : 'markup';
        setUser(nextOptions.user, document.currentScript ? tagSource : 'call');
      }
      if (isCorner(nextOptions.position) && !mounted) site.position = nextOptions.position;
      options = {
        ...nextOptions,
        server: new URL(nextOptions.server.replace(/\/*$/, '/'), location.href).href,
      };
      ensureMounted();
    },
    registerAction(action) {
      const { name } = action ?? {};
      const registration = createRegistration(action as never, site.actions);
      site.actions.set(name, registration);
      updateSite();
      return () => {
        if (site.actions.get(name) === registration) api.unregisterAction(name);
      };
    },
    unregisterAction(name) {
      site.actions.delete(name);
      updateSite();
    },
    open() {
      ensureMounted();
      setOpen(true);
    },
    close: () => setOpen(false),
    unmount() {
      setOpen(false);
      mounted?.remove();
      mounted = undefined;
    },
    send(text) {
      assertOption(typeof text === 'string', 'the message', 'text');
      updateSite({ unsent: [...site.unsent, text] });
      api.open();
    },
    setPosition(position) {
      assertOption(isCorner(position), 'position', `one of ${CORNERS.join()}`);
      updateSite({ position });
    },
    setContext: (context) => updateSite({ context: parseContext(context) }),
    clearContext: () => updateSite({ context: {} }),
    setTexts: (texts) => updateSite({ texts: { ...texts } }),
    setTokenProvider: (tokenProvider) => updateSite({ tokenProvider }),
    setStepUpProvider: (stepUpProvider) => updateSite({ stepUpProvider }),
    setHeadersProvider: (headersProvider) => updateSite({ headersProvider }),
    setUser: (key) => setUser(key, 'call'),
    reset() {
      // A history navigation back to a sign-out page must not sign out a user who has signed in since.
      if (!isReplaying(site)) signOutVisitor(Date.now());
    },
    on(event, listener) {
      const entry: [string, typeof listener] = [event, listener];
      listeners.add(entry);
      return () => {
        listeners.delete(entry);
      };
    },
  };
  return api;
}
