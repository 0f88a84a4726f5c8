import type { Embed, Widget, WidgetModule } from '../protocol/embed.ts';
import { createLauncher } from './launcher.ts';
import { hasPendingSignOut, readResume } from './storage.ts';

/** The path of the widget's entry file on the server, set by the build. */
declare const WIDGET_FILE: string;

/** For this long after Back or Forward, a script tag may come from a router's snapshot of an earlier page. */
const HISTORY_RESTORE_MS = 2_000;

const importModule = (url: string): Promise<WidgetModule> =>
  import(/* @vite-ignore */ /* webpackIgnore: true */ url);

export interface Mount {
  /** Fetches and starts the widget, unless it is running. */
  start(): void;
  /** Applies a mutation of `embed.site` to the launcher and the widget. */
  update(): void;
  isRestoringHistory(): boolean;
  remove(): void;
}

/** Shows the launcher, and fetches and starts the widget when it is first needed. */
export function createMount(embed: Omit<Embed, 'root'>): Mount {
  const { site, options } = embed;
  const launcher = createLauncher(options, site, updateMount);
  let modulePromise: Promise<WidgetModule> | undefined;
  let widget: Widget | undefined;
  let isRemoved = false;
  let traversedAt = 0;

  function recordTraversal() {
    traversedAt = Date.now();
  }

  function importWidget() {
    // A server upgrade removes `WIDGET_FILE`. chat.js always re-exports the current entry file.
    modulePromise ??= importModule(options.server + WIDGET_FILE)
      .catch(() => importModule(`${options.server}chat.js?${Date.now()}`))
      .catch((error) => {
        modulePromise = undefined;
        throw error;
      });
    return modulePromise;
  }

  function prefetchWidget() {
    // `startWidget` retries, and reports a failure.
    importWidget().catch(() => {});
  }

  function startWidget() {
    importWidget()
      .then((module) => {
        if (isRemoved) return;
        widget ??= module.start({ ...embed, root: launcher.root });
        updateMount();
      })
      .catch((error) => {
        const message = `Can't load the widget. Check that ${options.server} is up, and allowed by script-src.`;
        console.error(`Syncanix: ${message}`, error);
        if (site.open && !isRemoved) launcher.showLoadError();
        embed.setOpen(false);
        embed.emit('error', { code: 'load_failed', message });
      });
  }

  function updateMount() {
    launcher.update(!!widget);
    if (widget) widget.changed();
    else if (site.open) startWidget();
  }

  addEventListener('popstate', recordTraversal);
  launcher.button.onclick = () => embed.setOpen(true);
  launcher.button.onpointerenter = prefetchWidget;
  launcher.button.onfocus = prefetchWidget;

  const resume = readResume();
  if (resume === 'open') site.open = true;
  if (resume || options.debug || hasPendingSignOut()) startWidget();
  // The console's link for testing a browser-run tool.
  if (location.hash.startsWith('#syncanix-test='))
    importModule(`${options.server}tool-test.js`).then(
      (module) => module.start(embed as Embed),
      console.error,
    );
  updateMount();

  return {
    start: startWidget,
    update: updateMount,
    isRestoringHistory: () => Date.now() - traversedAt < HISTORY_RESTORE_MS,
    remove() {
      isRemoved = true;
      removeEventListener('popstate', recordTraversal);
      widget?.dispose();
      launcher.remove();
    },
  };
}
