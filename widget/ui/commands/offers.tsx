import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { toObject } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getToolLabel } from '../../../protocol/tools/names.ts';
import type { Offer } from '../../../protocol/wire/events.ts';
import { ExactText } from '../components/exact-text.tsx';
import { useUi } from '../context/context.ts';
import { createInitialValue } from '../forms/field-schema.ts';
import { Form } from '../forms/form.tsx';
import { useSubmission } from '../submission/submission.tsx';

export const OfferText = ({ offer }: { offer: Offer }): JSX.Element => (
  <>
    <b>
      <bdi>{getToolLabel(offer)}</bdi>
    </b>{' '}
    {offer.description !== offer.title && (
      <span class="hint">
        <bdi>{offer.description}</bdi>
      </span>
    )}
  </>
);

interface OfferFormProps {
  offer: Offer;
  autoFocus: boolean;
  /** The arguments that the visitor had entered before a reload. */
  savedArgs?: JsonObject;
  onChange?(args: JsonObject): void;
  onDone(): void;
}

/** The argument form of one command. Submitting it proposes the call. */
export function OfferForm({ offer, autoFocus, savedArgs, onChange, onDone }: OfferFormProps): JSX.Element {
  const { chat, t, focusInput, scrollToEndCount } = useUi();
  const { submit, isPending, errorNotice } = useSubmission();
  const { inputSchema: schema } = offer;

  function closeForm() {
    onDone();
    // A confirmation may have taken the focus already.
    if (!chat.confirmations.peek().length) focusInput();
  }

  return (
    <div class="offer" part="form">
      <OfferText offer={offer} />
      {offer.unusedWords && (
        <p class="unused" role="note">
          {t('unused_words')}{' '}
          <b>
            <ExactText text={offer.unusedWords.join(', ')} />
          </b>
        </p>
      )}
      <Form
        schema={schema}
        initialArgs={savedArgs ?? toObject(createInitialValue(schema, schema, offer.args))}
        label={getToolLabel(offer)}
        autoFocus={autoFocus}
        onChange={onChange}
        onSubmit={(args) => {
          focusInput();
          scrollToEndCount.value++;
          submit(() => chat.runTool(offer.name, args), closeForm);
        }}
      >
        {errorNotice}
        <div class="actions">
          <button type="button" onClick={closeForm}>
            {t('cancel')}
          </button>
          <button class="primary" aria-disabled={isPending}>
            {t('continue')}
          </button>
        </div>
      </Form>
    </div>
  );
}

interface OffersProps {
  /** The id of the transcript item, under which the form's edits are saved. */
  id: string;
  tools: Offer[];
  isLast: boolean;
  isLive: boolean;
}

/** A command-mode reply: one form, or a choice of tools. Once it is not the last item, it collapses to buttons. */
export function Offers({ id, tools, isLast, isLive }: OffersProps): JSX.Element {
  const { chat, t, announce } = useUi();
  // Undefined until the visitor selects an offer, and null after they close its form.
  const [selectedOffer, setSelectedOffer] = useState<Offer | null>();
  const savedEdit = chat.getEdit(id);
  const editedOffer = tools.find(({ name }) => name === savedEdit?.tool);
  const onlyOffer = isLast && tools.length === 1 ? tools[0] : undefined;
  const openOffer = selectedOffer === undefined ? (editedOffer ?? onlyOffer) : selectedOffer;
  useEffect(() => {
    if (isLive)
      announce(`${t(tools.length > 1 ? 'choose' : 'commands')} ${tools.map(getToolLabel).join(', ')}`);
  }, []);

  if (openOffer)
    return (
      <OfferForm
        key={openOffer.name}
        offer={openOffer}
        autoFocus={!!selectedOffer || (isLive && !chat.draft.peek())}
        savedArgs={editedOffer && toObject(savedEdit?.args)}
        onChange={(args) => chat.setEdit(id, { tool: openOffer.name, args })}
        onDone={() => {
          chat.setEdit(id);
          setSelectedOffer(null);
        }}
      />
    );
  const isChoicePending = isLast && tools.length > 1;
  return (
    <div class={isChoicePending ? 'choices' : 'chips'}>
      {isChoicePending && <p>{t('choose')}</p>}
      {tools.map((offer) => (
        <button onClick={() => setSelectedOffer(offer)}>
          {isChoicePending ? <OfferText offer={offer} /> : <bdi>{getToolLabel(offer)}</bdi>}
        </button>
      ))}
    </div>
  );
}
