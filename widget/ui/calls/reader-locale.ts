import { useUi } from '../context/context.ts';

/** The panel's language, with the region that the page or else the browser gives for it, such as `en-GB`. */
export function useReaderLocale(): string | undefined {
  const { chat, language } = useUi();
  const pageLocale = chat.locale.value.replace('_', '-');
  // The page's locale may be any text, and `Intl` throws on a malformed tag.
  const regionalTag = [pageLocale, ...navigator.languages].find(
    (tag) => /^([a-z]{2,3})-[a-z]{2}$/i.exec(tag)?.[1]!.toLowerCase() === language.value,
  );
  return regionalTag ?? /^[a-z]{2,3}$/.exec(language.value ?? '')?.[0];
}
