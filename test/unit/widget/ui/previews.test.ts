// @vitest-environment happy-dom
import { act, fireEvent } from '@testing-library/preact';
import { describe, expect, test, vi } from 'vitest';
import { PREVIEW_WAIT_MS } from '../../../../protocol/limits.ts';
import { createCall } from '../../../support/chat-state.ts';
import { typeInto } from './mount.ts';
import { getLabelledValues, renderCard, renderConfirmation } from './render-call.ts';

const createPreview = (state, overrides = {}) => ({ state, source: 'server', fields: [], ...overrides });
const INVOICE = createPreview('ready', { fields: [{ path: 'customer.name', value: 'Acme' }] });
const advanceTime = (durationMs) => act(() => void vi.advanceTimersByTime(durationMs));

/** Renders a dialog whose timers are all fake. `showCall` replaces fields of its call. */
async function renderWithFakeTimers(fields, confirmation = {}) {
  const ui = await renderConfirmation({});
  const call = createCall(fields);
  const showCall = (changes = {}) =>
    ui.setState({ confirmations: [{ call: { ...call, ...changes }, ...confirmation }] });
  vi.useFakeTimers();
  await showCall();
  return {
    ...ui,
    showCall,
    isConfirmEnabled: () => ui.getButton('Confirm').getAttribute('aria-disabled') === 'false',
    getAnnouncement: () => ui.root.querySelector('[aria-live=polite]').textContent,
  };
}

describe('a dialog with a preview', () => {
  test('shows the record apart from the arguments, with names and old values', async () => {
    const fields = [...INVOICE.fields, { path: 'total', value: 120, replacedBy: 'total' }];
    const { dialog, screen } = await renderConfirmation({
      args: { id: 'inv_1', total: 90 },
      recordNames: [{ path: ['id'], name: 'March' }],
      preview: { ...INVOICE, fields, isTruncated: true },
    });
    const record = screen.getByRole('group', { name: 'From the site' });
    expect(getLabelledValues(record)).toEqual(['Customer name=Acme']);
    expect(record.textContent).toContain('Only part of this is shown.');
    expect(getLabelledValues(dialog).slice(1)).toEqual(['ID=March (inv_1)', 'Total=Before 120 After 90']);
  });

  test.each([
    [createPreview('slow'), 'slow to load'],
    [createPreview('failed', { httpStatus: 500 }), 'could not be loaded'],
    [createPreview('failed', { httpStatus: 404 }), 'did not find this record'],
    [createPreview('unavailable'), 'can’t be shown'],
  ])('explains %j, and shows the arguments', async (preview, text) => {
    const { screen, isConfirmEnabled } = await renderWithFakeTimers({ args: { id: 7 }, preview });
    await advanceTime(400);
    expect(screen.getByRole('group', { name: 'From the site' }).textContent).toContain(text);
    expect(getLabelledValues(screen.getByRole('alertdialog'))).toEqual(['ID=7']);
    expect(isConfirmEnabled()).toBe(true);
  });

  test('disables Confirm while it is pending, then announces it and arms again', async () => {
    const { chat, showCall, clickButton, isConfirmEnabled, getAnnouncement } = await renderWithFakeTimers({
      preview: createPreview('pending'),
    });
    await advanceTime(1_000);
    clickButton('Confirm');
    await showCall({ preview: INVOICE, version: 1 });
    clickButton('Confirm');
    expect(chat.confirm).not.toHaveBeenCalled();
    expect(getAnnouncement()).toBe('The details have loaded.');
    await advanceTime(400);
    expect(isConfirmEnabled()).toBe(true);
  });

  test.each([
    [{ preview: createPreview('pending') }, {}],
    [{}, { isQuestionPending: true }],
  ])('enables Confirm after PREVIEW_WAIT_MS with %j and %j', async (fields, confirmation) => {
    const { isConfirmEnabled } = await renderWithFakeTimers(fields, confirmation);
    await advanceTime(PREVIEW_WAIT_MS - 1);
    expect(isConfirmEnabled()).toBe(false);
    await advanceTime(1);
    await advanceTime(400);
    expect(isConfirmEnabled()).toBe(true);
  });

  test('keeps the edit and its address warning, and asks again, if a late preview overtakes Confirm', async () => {
    const { screen, chat, call, dialog, clickButton, setState } = await renderConfirmation({
      args: { id: 'a' },
      inputSchema: { properties: { id: { type: 'string' } } },
      preview: createPreview('slow'),
      addressWarning: { reason: 'composed', addresses: ['ann@mail.example'] },
    });
    chat.confirm.mockImplementation(async () => {
      await setState({ confirmations: [{ call: { ...call, preview: INVOICE, version: 1 } }] });
    });
    clickButton('Edit');
    typeInto(await screen.findByLabelText(/^ID/), 'b');
    await vi.waitFor(() => expect(dialog.querySelector('[part=confirm][aria-disabled=false]')).toBeTruthy());
    fireEvent.submit(dialog.querySelector('form'));
    await vi.waitFor(() => expect(dialog.textContent).toMatch(/ann@mail\.example.*Check them, then confirm/));
    expect(chat.getEdit(call.id)).toEqual({ id: 'b' });
  });

  test('keeps the record beside the form, and asks again after an edit', async () => {
    const inputSchema = { properties: { id: { type: 'string' } } };
    const { screen, chat, call, dialog, clickButton, setState } = await renderConfirmation({
      args: { id: 'a' },
      inputSchema,
      preview: INVOICE,
    });
    clickButton('Edit');
    typeInto(await screen.findByLabelText(/^ID/), 'b');
    expect(dialog.textContent).toContain('Acme');
    await setState({
      confirmations: [
        { call: { ...call, args: { id: 'b' }, preview: createPreview('pending'), version: 1 } },
      ],
    });
    expect(getLabelledValues(dialog)).toEqual(['ID=b']);
    expect(dialog.textContent).toContain('Check them, then confirm.');
    expect(chat.getEdit(call.id)).toBeUndefined();
  });
});

test('a description that equals the title is shown once', async () => {
  const { dialog } = await renderConfirmation({ title: 'Add to cart', description: 'Add to cart' });
  expect(dialog.textContent.match(/Add to cart/g)).toHaveLength(1);
});

describe('a readable value', () => {
  test('folds long text behind its length, and warns of a hidden character in the folded part', async () => {
    const text = `${'word '.repeat(300)}\u200bend`;
    const { dialog, clickButton } = await renderConfirmation({ args: { text } });
    expect(dialog.textContent).toMatch(/word …Show all 1,504 charactersHidden characters/);
    clickButton('Show all 1,504 characters');
    expect(dialog.textContent).toContain('U+200Bend');
  });

  test.each([
    ['2027-03-01', 'Mar 1, 2027'],
    [btoa('Run make before the tests.'), 'Decoded from Base64'],
  ])('reveals the exact value %s', async (value, buttonName) => {
    const { dialog, clickButton } = await renderConfirmation({ args: { value } });
    expect(dialog.textContent).not.toContain(value);
    clickButton(buttonName);
    expect(dialog.textContent).toContain(value);
  });

  test.each([
    ['en_GB', '1 Mar 2027'],
    ['en-!', 'Mar 1, 2027'],
    ['de', '1. März 2027'],
  ])('follows the locale %s', async (locale, text) => {
    const { screen, setState } = await renderConfirmation({ args: { due: '2027-03-01' } });
    await setState({ locale });
    expect(await screen.findByText(text)).toBeTruthy();
  });
});

test.each(['awaiting_staff', 'succeeded'])(
  'a card that is %s shows its question and record under Details',
  async (state) => {
    const { card, getButton } = await renderCard({ state, question: 'Refund Acme?', preview: INVOICE });
    fireEvent.click(getButton('Details'));
    expect(card.textContent).toContain('Refund Acme?');
    expect(getLabelledValues(card)).toEqual(['Customer name=Acme']);
  },
);
