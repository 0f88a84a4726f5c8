import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Offer } from '../../../protocol/wire/events.ts';
import { useUi } from '../context/context.ts';
import { OfferForm, OfferText } from './offers.tsx';

/** The open form. It is saved under the conversation's id, so that it outlasts this widget and this page. */
type CommandEdit = { offer: Offer; args?: JsonObject };

/** Lists the commands while the draft starts with "/", and then shows the selected command's form. */
export function CommandMenu(): JSX.Element | null {
  const { chat, focusInput } = useUi();
  const conversationId = chat.conversation.value;
  const savedEdit = chat.getEdit(conversationId) as CommandEdit | undefined;
  const [restoredOffer] = useState(savedEdit?.offer);
  const [selectedOffer, setSelectedOffer] = useState(restoredOffer);
  const [dismissedDraft, setDismissedDraft] = useState<string>();
  const draft = chat.draft.value;
  useEffect(() => setDismissedDraft(undefined), [draft]);

  function selectOffer(offer?: Offer) {
    chat.setEdit(conversationId, offer && { offer });
    setSelectedOffer(offer);
  }

  if (draft[0] === '/' && draft !== dismissedDraft)
    return (
      <CommandList
        query={draft.slice(1)}
        onDismiss={() => setDismissedDraft(draft)}
        onSelect={(offer) => {
          chat.setDraft('');
          selectOffer(offer);
        }}
      />
    );
  if (!selectedOffer) return null;
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    selectOffer();
    focusInput();
  };
  return (
    <div class="dock" onKeyDown={onKeyDown}>
      <OfferForm
        key={selectedOffer.name}
        offer={selectedOffer}
        autoFocus={selectedOffer !== restoredOffer}
        savedArgs={savedEdit?.args}
        onChange={(args) => chat.setEdit(conversationId, { offer: selectedOffer, args })}
        onDone={() => selectOffer()}
      />
    </div>
  );
}

interface CommandListProps {
  query: string;
  onSelect(offer: Offer): void;
  onDismiss(): void;
}

function CommandList({ query, onSelect, onDismiss }: CommandListProps) {
  const { chat, t, inputRef } = useUi();
  const listRef = useRef<HTMLDivElement>(null);
  // `offers` is undefined if the search failed.
  const [searchResult, setSearchResult] = useState<{ query: string; offers?: Offer[] }>();
  const [activeIndex, setActiveIndex] = useState(0);
  /** Enter was pressed before the search for `query` returned. */
  const isEnterPending = useRef(false);
  const offers = searchResult?.offers ?? [];

  useLayoutEffect(() => {
    let isCurrentQuery = true;
    isEnterPending.current = false;
    const showOffers = (offers?: Offer[]) => {
      if (!isCurrentQuery) return;
      if (isEnterPending.current && offers?.[0]) return onSelect(offers[0]);
      setSearchResult({ query, offers });
      setActiveIndex(0);
    };
    chat.searchTools(query).then(showOffers, () => showOffers());
    return () => {
      isCurrentQuery = false;
    };
  }, [query]);

  function onKeyDown(event: KeyboardEvent) {
    const indexDelta = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isEnter = event.key === 'Enter' && !event.shiftKey;
    if (event.key === 'Escape') onDismiss();
    else if (isEnter && searchResult?.query !== query) isEnterPending.current = true;
    else if (isEnter && offers[activeIndex]) onSelect(offers[activeIndex]);
    else if (indexDelta && offers.length)
      setActiveIndex((activeIndex + indexDelta + offers.length) % offers.length);
    else return;
    event.preventDefault();
  }

  // Combobox pattern: the focus stays in the composer, whose key events control the list.
  useLayoutEffect(() => {
    const input = inputRef.current!;
    const ariaAttributes = {
      'aria-autocomplete': 'list',
      'aria-controls': 'commands',
      'aria-activedescendant': `command-${activeIndex}`,
    };
    if (offers.length)
      for (const [name, value] of Object.entries(ariaAttributes)) input.setAttribute(name, value);
    listRef.current?.children[activeIndex]?.scrollIntoView({ block: 'nearest' });
    input.addEventListener('keydown', onKeyDown, true);
    return () => {
      input.removeEventListener('keydown', onKeyDown, true);
      for (const name in ariaAttributes) input.removeAttribute(name);
    };
  });

  function getStatusText() {
    if (!searchResult) return t('loading');
    if (!searchResult.offers) return t('load_failed');
    return t(chat.paused.value ? 'reason_paused' : 'commands_empty');
  }

  if (!offers.length)
    return (
      <p class="menu hint" role="status">
        {getStatusText()}
      </p>
    );
  return (
    <div
      ref={listRef}
      id="commands"
      class="menu"
      role="listbox"
      aria-label={t('commands')}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {offers.map((offer, index) => (
        <div
          id={`command-${index}`}
          role="option"
          aria-selected={index === activeIndex}
          onClick={() => onSelect(offer)}
        >
          <OfferText offer={offer} />
        </div>
      ))}
    </div>
  );
}
