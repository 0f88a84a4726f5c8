import { signal, type Signal } from '@preact/signals';
import { createContext, createRef, type RefObject } from 'preact';
import { useContext } from 'preact/hooks';
import type { ChatModel } from '../../state/chat-model.ts';
import { createTranslator, type Translator } from '../texts/translator.ts';

type LiveRegion = Element & { ariaNotify?(text: string): void };

/** The context that all components of one mounted widget share. */
export interface Ui extends Translator {
  root: ShadowRoot;
  chat: ChatModel;
  /** The composer's text area. */
  inputRef: RefObject<HTMLTextAreaElement | null>;
  liveRegionRef: RefObject<HTMLDivElement | null>;
  /** Makes the panel modal, which puts it above a modal dialog of the host page. */
  forceModal: Signal<boolean>;
  /** Increment it to scroll the transcript to its end. */
  scrollToEndCount: Signal<number>;
  /** Focuses the composer. On a touch screen it focuses the panel, so that no virtual keyboard covers the chat. */
  focusInput(): void;
  /** Sends `text` to screen readers. */
  announce(text: string): void;
  /** Adds `css` to the shadow root, unless it is already there. */
  adoptStyles(css: string): void;
  /** Removes the adopted style sheets, and stops tracking the locale. */
  dispose(): void;
}

export function createUi(root: ShadowRoot, chat: ChatModel): Ui {
  const translator = createTranslator(chat);
  const sheets = new Map<string, CSSStyleSheet>();
  const inputRef = createRef<HTMLTextAreaElement>();
  const liveRegionRef = createRef<HTMLDivElement>();
  return {
    ...translator,
    root,
    chat,
    inputRef,
    liveRegionRef,
    forceModal: signal(false),
    scrollToEndCount: signal(0),
    focusInput() {
      const input = inputRef.current;
      const target = matchMedia('(pointer:coarse)').matches ? input?.closest('dialog') : input;
      target?.focus({ preventScroll: true });
    },
    announce(text: string) {
      const region: LiveRegion | null = liveRegionRef.current;
      if (region?.ariaNotify) region.ariaNotify(text);
      else region?.replaceChildren(text);
    },
    adoptStyles(css: string) {
      if (sheets.has(css)) return;
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css);
      sheets.set(css, sheet);
      root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    },
    dispose() {
      translator.dispose();
      const ownSheets = [...sheets.values()];
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => !ownSheets.includes(sheet));
    },
  };
}

export const UiContext = createContext<Ui>(undefined as never);
export const useUi = (): Ui => useContext(UiContext);
