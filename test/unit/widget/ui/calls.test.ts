// @vitest-environment happy-dom
import { act, fireEvent, within } from '@testing-library/preact';
import { describe, expect, test, vi } from 'vitest';
import { CALL_STATES } from '../../../../protocol/calls.ts';
import { parseStatusLine } from '../../../../protocol/results/status-line.ts';
import { createCall } from '../../../support/chat-state.ts';
import { typeInto } from './mount.ts';
import { getLabelledValues, renderCard, renderConfirmation } from './render-call.ts';

describe('a call card', () => {
  test.each(CALL_STATES)('shows a text for the state %s', async (state) => {
    const { card } = await renderCard({ state });
    expect(card.querySelector('p').textContent).toMatch(/^[A-Z][^_]+$/);
  });

  test.each([
    ['rejected', 'A team member said no.'],
    ['kill_switch', 'The site has paused actions.'],
    ['rule_unknown', 'This is not available now.'],
  ])('shows the text for the reason %s, and the staff note', async (reason, text) => {
    const { card } = await renderCard({ state: 'denied', reason, note: 'Past 30 days' });
    expect(card.textContent).toContain(text);
    expect(card.textContent).toContain('Note from the team Past 30 days');
  });

  test.each([
    ['awaiting_staff', 'Withdraw', 'withdraw'],
    ['awaiting_visitor', 'Continue here', 'review'],
    ['succeeded', 'Undo', 'undo'],
  ])('in the state %s offers %s', async (state, name, action) => {
    const { chat, id, clickButton } = await renderCard({ state }, (id) => ({
      undoableCallIds: [id],
      resumableCallIds: [id],
    }));
    clickButton(name);
    expect(chat[action]).toHaveBeenCalledWith(id);
  });

  test('shows a command’s result as labelled lines, with large integers exact', async () => {
    const result = '{"order_id":9007199254740993123,"paid":false,"items":[{"unitPrice":0}],"eta":null}';
    const { card, screen } = await renderCard({ state: 'succeeded', via: 'command', result });
    await screen.findByText('Paid');
    expect(getLabelledValues(card)).toEqual([
      'Order ID=9007199254740993123',
      'Paid=No',
      'Unit price=0',
      'Eta=None',
    ]);
  });

  test('shows an HTTP error as its status line and labelled values', async () => {
    const result = 'The API answered with status 404.\n{"error":"No such order."}';
    const { card, screen } = await renderCard({ state: 'failed', via: 'command', result });
    await screen.findByText('The API answered with status 404.');
    expect(getLabelledValues(card)).toEqual(['Error=No such order.']);
  });

  test.each([
    ['browser', 'Sign in first.'],
    ['server', 'This is not available now.'],
  ])('replaces the 401 status line of a %s-run call with a reason', async (runsOn, text) => {
    const result = 'The API answered with status 401.\n{"error":"No session."}';
    const httpError = parseStatusLine(result);
    const { card, screen } = await renderCard({ state: 'failed', via: 'command', runsOn, result, httpError });
    await screen.findByText('No session.');
    expect(card.textContent).toContain(text);
    expect(card.textContent).not.toContain('401');
  });

  test.each([
    ['en', { isShortened: true, shownCount: 24, totalCount: 3100 }, 'Showing 24 of 3,100.'],
    ['de', { isShortened: true, shownCount: 24, totalCount: 3100 }, '24 von 3.100 werden angezeigt.'],
    ['en', { isShortened: true }, 'Only part of the result is shown.'],
  ])('says in %s that the result is partial: %j', async (locale, partial, text) => {
    const { card } = await renderCard({ state: 'succeeded', result: '[1]', partial }, () => ({ locale }));
    expect(await within(card).findByText(text)).toBeTruthy();
  });

  test('says that parts failed, and lists the errors under Details', async () => {
    const partial = { isShortened: false, errors: ['No stock level'] };
    const { card, clickButton } = await renderCard({ state: 'succeeded', result: '[1]', partial });
    expect(card.textContent).toMatch(/Done Some parts failed\.$/);
    clickButton('Details');
    expect(card.textContent).toContain('No stock level');
  });

  test('offers only Withdraw for another tab’s call that this page can’t run', async () => {
    const { card, setState, chat } = await renderCard({ state: 'running', tab: 'other' });
    const getButtonTexts = () =>
      within(card)
        .queryAllByRole('button')
        .map((button) => button.textContent);
    vi.useFakeTimers();
    await setState({ items: [{ ...chat.items.value[0], state: 'ready' }] });
    expect(getButtonTexts()).toEqual([]);
    await act(() => void vi.runOnlyPendingTimers());
    expect(getButtonTexts()).toEqual(['Withdraw']);
  });

  test('shows rows with the same keys as a table, and other rows as lists', async () => {
    const uniformRows = [
      { name: 'Mug', inStock: true },
      { name: 'Jug', inStock: false },
    ];
    const mixedRows = [
      { a: 1, b: 2 },
      { a: 3, b: 4, c: 5 },
    ];
    const { card, screen } = await renderCard({
      state: 'succeeded',
      via: 'command',
      result: JSON.stringify({ uniformRows, mixedRows }),
    });
    const rows = await screen.findAllByRole('row');
    expect(rows.map((row) => row.textContent)).toEqual(['NameIn stock', 'MugYes', 'JugNo']);
    expect(getLabelledValues(card).slice(1)).toEqual(['A=1', 'B=2', 'A=3', 'B=4', 'C=5']);
  });

  test('collapses a model’s call until Details is clicked', async () => {
    const { card, screen, clickButton } = await renderCard({
      state: 'failed',
      args: { size: 2 },
      result: '<b>Sold out',
    });
    expect(getLabelledValues(card)).toEqual([]);
    clickButton('Details');
    await screen.findByText('<b>Sold out');
    expect(getLabelledValues(card)).toEqual(['Size=2']);
  });
});

describe('a confirmation', () => {
  test('shows the question and every argument, labelled', async () => {
    const inputSchema = {
      properties: { to: { $ref: '#/$defs/address' } },
      $defs: { address: { properties: { zip: { title: 'Postcode' } } } },
    };
    const args = { to: { zip: '01100' }, gift: true, note: '', tags: [], user_name: 'a', userName: 'b' };
    const { dialog } = await renderConfirmation({ args, inputSchema }, 'Ship it now?');
    expect(dialog.textContent).toContain('Ship it now?');
    expect(getLabelledValues(dialog)).toEqual([
      'Postcode=01100',
      'Gift=Yes',
      'Note=Empty',
      'Tags=Empty',
      'user_name=a',
      'userName=b',
    ]);
  });

  test('shows the default of each omitted argument, at any depth', async () => {
    const inputSchema = {
      properties: {
        quantity: { $ref: '#/$defs/count' },
        gift: { default: false },
        note: { default: null },
        lines: { items: { properties: { size: { default: 'M' }, colour: { default: 'white' } } } },
      },
      $defs: { count: { default: 1 } },
    };
    const { dialog } = await renderConfirmation({ args: { lines: [{ size: 'L' }] }, inputSchema });
    expect(getLabelledValues(dialog)).toEqual([
      'Size=L',
      'Colour=white (default)',
      'Quantity=1 (default)',
      'Gift=No (default)',
    ]);
  });

  test('shows defaults when there are no arguments, and the form does not send them', async () => {
    const inputSchema = {
      properties: { quantity: { type: 'integer', default: 1 }, gift: { type: 'boolean', default: true } },
    };
    const { dialog, screen, clickButton, chat, call } = await renderConfirmation({ inputSchema });
    expect(getLabelledValues(dialog)).toEqual(['Quantity=1 (default)', 'Gift=Yes (default)']);
    clickButton('Edit');
    await screen.findByRole('option', { name: 'Yes (default)', selected: true });
    typeInto(screen.getByPlaceholderText('1 (default)'), '3');
    expect(chat.getEdit(call.id)).toEqual({ quantity: 3 });
  });

  test.each([
    ['invoice\u202efdp.exe', 'invoiceU+202Efdp.exe'],
    ['a\u200bb\u2066c\u3164\u{e0041}\0', 'aU+200BbU+2066cU+3164U+E0041U+0000'],
    ['1\u200d0\ufe0f', '1U+200D0U+FE0F'],
    ['5\n\n\n\n\n000', '5↵↵↵↵↵\n000'],
    ['❤️ 👩🏽‍💻 שלום', '❤️ 👩🏽‍💻 שלום'],
  ])('reveals the hidden characters in %j', async (value, shown) => {
    const { dialog } = await renderConfirmation({ args: { file: value } });
    expect(getLabelledValues(dialog)).toEqual([`File=${shown}`]);
  });

  test.each([
    ['sensitive', 'Reads information'],
    ['write', 'Makes a change'],
    ['delete', 'May be irreversible'],
  ])('shows the side effect of the permission %s', async (permission, text) => {
    expect((await renderConfirmation({ permission })).dialog.textContent).toContain(text);
  });

  test('arms after 400 ms, and again when another dialog moves into its position', async () => {
    const { chat, setState, screen, call, clickButton } = await renderConfirmation({});
    const secondConfirmation = { call: createCall({ title: 'Empty the cart' }) };
    const advanceTime = (ms) => act(() => void vi.advanceTimersByTime(ms));
    vi.useFakeTimers();
    await setState({ confirmations: [{ call }, secondConfirmation] });
    const confirmFirst = () =>
      fireEvent.click(within(screen.getAllByRole('alertdialog')[0]).getByText('Confirm'));
    await advanceTime(399);
    confirmFirst();
    expect(chat.confirm).not.toHaveBeenCalled();
    await advanceTime(1);
    confirmFirst();
    confirmFirst();
    await setState({ confirmations: [secondConfirmation] });
    clickButton('Confirm');
    expect(chat.confirm.mock.calls).toEqual([[call.id, undefined]]);
    await advanceTime(400);
    clickButton('Confirm');
    expect(chat.confirm).toHaveBeenLastCalledWith(secondConfirmation.call.id, undefined);
  });

  test('Escape cancels the call, and leaves the panel open', async () => {
    const { chat, dialog, call } = await renderConfirmation({});
    fireEvent.keyDown(dialog, { key: 'Escape' });
    expect(chat.decline).toHaveBeenCalledWith(call.id);
    expect(chat.open.value).toBe(true);
  });

  test('offers no Edit for a call that is not editable', async () => {
    const { screen } = await renderConfirmation({ args: { amount: 5 }, editable: false });
    expect(screen.queryByRole('button', { name: 'Edit' })).toBeNull();
  });
});
