import { computed, effect, signal, type ReadonlySignal } from '@preact/signals';
import { getOwnProperty } from '../../../protocol/json.ts';
import type { Failure } from '../../../protocol/wire/replies.ts';
import type { ChatModel } from '../../state/chat-model.ts';
import en, { type TextKey, type Texts } from './en.ts';

const LANGUAGE_LOADERS: Record<string, () => Promise<{ default: Texts }>> = {
  ar: () => import('./ar.ts'),
  de: () => import('./de.ts'),
  es: () => import('./es.ts'),
  fr: () => import('./fr.ts'),
  he: () => import('./he.ts'),
  lt: () => import('./lt.ts'),
};

/** The panel opens in English if the language's chunk takes longer than this to load. */
const LANGUAGE_TIMEOUT_MS = 1000;

export interface Translator {
  /** The active language code. Undefined until its texts have loaded. */
  language: ReadonlySignal<string | undefined>;
  /** Returns the site's override of `key`, or else its text in the active language. */
  t(key: TextKey): string;
  /** Like `t`, for a key built from a server code that this widget version may not know. */
  findText(key: string): string | undefined;
  /** Returns the text for an error code, or the generic error text. */
  describeError(failure: Pick<Failure, 'code'>): string;
  dispose(): void;
}

/** Registers the English texts that a lazy chunk exports. */
export function addEnglishTexts(texts?: Partial<Texts>): void {
  Object.assign(en, texts);
}

/** Tracks `chat.locale`, and imports the language's texts once the chat is open. */
export function createTranslator(chat: Pick<ChatModel, 'locale' | 'texts' | 'open'>): Translator {
  const activeLanguage = signal<{ code: string; texts: Partial<Texts> }>();
  const requestedCode = computed(() => chat.locale.value.toLowerCase().split(/[-_]/)[0]!);

  const dispose = effect(() => {
    const code = requestedCode.value;
    const loadLanguage = getOwnProperty(LANGUAGE_LOADERS, code);
    // A site adds an unsupported language by overriding the texts, `message` included.
    const english = { code: !loadLanguage && chat.texts.value.message ? code : 'en', texts: en };
    if (!loadLanguage) {
      activeLanguage.value = english;
      return;
    }
    // Reading `chat.open` reruns this effect on each open, which retries a failed import.
    if (!chat.open.value || activeLanguage.peek()?.code === code) return;
    const fallBackToEnglish = () => {
      activeLanguage.value ??= english;
    };
    const timer = setTimeout(fallBackToEnglish, LANGUAGE_TIMEOUT_MS);
    loadLanguage().then(({ default: texts }) => {
      if (code === requestedCode.peek()) activeLanguage.value = { code, texts };
    }, fallBackToEnglish);
    return () => clearTimeout(timer);
  });

  const findText = (key: string) =>
    getOwnProperty(chat.texts.value, key) ??
    getOwnProperty<string | undefined>(activeLanguage.value?.texts ?? en, key);

  return {
    language: computed(() => activeLanguage.value?.code),
    t: (key) => findText(key)!,
    findText,
    describeError: ({ code }) => findText(`error_${code}`) ?? findText('error')!,
    dispose,
  };
}
