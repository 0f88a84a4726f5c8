import type { Site } from '../protocol/embed.ts';
import type { LoadOptions } from '../protocol/page-api.ts';
import styles from './launcher.css?inline';

const LABELS: Record<string, string> = {
  es: 'Abrir el asistente',
  fr: 'Ouvrir l’assistant',
  de: 'Assistent öffnen',
  lt: 'Atidaryti asistentą',
  he: 'פתיחת העוזר',
  ar: 'افتح المساعد',
};

const LOAD_ERRORS: Record<string, string> = {
  es: 'El asistente no está disponible.',
  fr: 'L’assistant est indisponible.',
  de: 'Der Assistent ist nicht erreichbar.',
  lt: 'Asistentas nepasiekiamas.',
  he: 'העוזר אינו זמין.',
  ar: 'المساعد غير متاح.',
};

const LOAD_ERROR_TIMEOUT_MS = 8_000;

export interface Launcher {
  /** The shadow root, which the widget shares. */
  root: ShadowRoot;
  button: HTMLButtonElement;
  /** Attaches the host element if it is detached, and applies the site's position, texts and open state. */
  update(isWidgetStarted: boolean): void;
  showLoadError(): void;
  remove(): void;
}

/** `onDocumentChange` is called after a mutation of the document that requires an `update`. */
export function createLauncher(options: LoadOptions, site: Site, onDocumentChange: () => void): Launcher {
  const host = document.createElement('syncanix-widget');
  const root = host.attachShadow({ mode: 'open' });
  const button = document.createElement('button');
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  button.part = 'launcher';
  if (options.launcher !== 'none') root.append(button);

  const notice = document.createElement('p');
  notice.role = 'alert';
  notice.dir = 'auto';
  let noticeTimer: ReturnType<typeof setTimeout> | undefined;

  const getLanguage = () => (options.locale || document.documentElement.lang).toLowerCase().split(/[-_]/)[0]!;

  function hideLoadError() {
    clearTimeout(noticeTimer);
    notice.remove();
  }

  function showLoadError() {
    hideLoadError();
    notice.textContent =
      site.texts.launcher_error || LOAD_ERRORS[getLanguage()] || 'The assistant is unavailable.';
    root.append(notice);
    noticeTimer = setTimeout(hideLoadError, LOAD_ERROR_TIMEOUT_MS);
  }

  const observer = new MutationObserver(onDocumentChange);
  observer.observe(document, { childList: true });

  function updateLauncher(isWidgetStarted: boolean) {
    const html = document.documentElement;
    if (!html) return;
    observer.observe(html, { childList: true, attributeFilter: ['lang'] });
    // A sibling of the body, so that a body swap, a transform or `body > :last-child` does not affect the widget.
    if (document.body && !host.isConnected) html.append(host);
    const corner = site.position.replace('-', ' ');
    button.ariaLabel = site.texts.launcher || LABELS[getLanguage()] || 'Open assistant';
    button.className = `launcher ${corner}`;
    notice.className = `launcher-error ${corner}`;
    if (isWidgetStarted) hideLoadError();
    button.ariaBusy = `${site.open}`;
    button.hidden = site.open && isWidgetStarted;
  }

  return {
    root,
    button,
    update: updateLauncher,
    showLoadError,
    remove() {
      hideLoadError();
      observer.disconnect();
      host.remove();
    },
  };
}
