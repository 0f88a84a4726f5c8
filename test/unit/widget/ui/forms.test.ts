// @vitest-environment happy-dom
import { fireEvent, waitFor } from '@testing-library/preact';
import { describe, expect, test } from 'vitest';
import { createItem } from '../../../support/chat-state.ts';
import { selectOption, mountPanel, typeInto } from './mount.ts';

const createOffer = (title, inputSchema = {}, args = {}) => ({
  name: title.toLowerCase(),
  title,
  description: '',
  inputSchema,
  args,
});

async function renderOffer(schema, args?) {
  const ui = mountPanel({ items: [createItem('offer', { tools: [createOffer('Order', schema, args)] })] });
  const form = await ui.screen.findByRole('form', { name: 'Order' });
  const getField = (label) => ui.screen.getByLabelText(new RegExp(`^${label}( optional)?$`));
  function submitForm() {
    fireEvent.submit(form);
    return ui.chat.runTool.mock.lastCall[1];
  }
  return { ...ui, getField, submitForm };
}

describe('a form from a schema', () => {
  test('keeps types, recognised values and defaults, and omits blank fields', async () => {
    const properties = {
      colour: { enum: ['blue', 'red'] },
      size: {
        oneOf: [
          { const: 1, title: 'Small' },
          { const: 2, title: 'Large' },
        ],
      },
      quantity: { type: 'integer' },
      gift: { type: 'boolean' },
      speed: { type: 'string', default: 'slow' },
      note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    };
    const { getField, submitForm } = await renderOffer(
      { properties, required: ['colour'] },
      { colour: 'red' },
    );
    selectOption(getField('Size'), 'Large');
    selectOption(getField('Gift'), 'No');
    typeInto(getField('Quantity'), '0');
    typeInto(getField('Note'), 'x');
    typeInto(getField('Note'), '');
    expect(getField('Colour').required).toBe(true);
    expect(submitForm()).toEqual({ colour: 'red', size: 2, quantity: 0, gift: false, speed: 'slow' });
  });

  test('builds lists of objects, and removes the right entry', async () => {
    const line = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
    const { screen, clickButton, submitForm } = await renderOffer({
      properties: { lines: { type: 'array', items: line } },
    });
    for (const name of ['a', 'b', 'c']) {
      clickButton('Add: Lines');
      typeInto(screen.getAllByLabelText('Name').at(-1), name);
    }
    clickButton('Remove: Lines 2');
    expect(screen.getAllByLabelText('Name').map((input) => input.value)).toEqual(['a', 'c']);
    expect(submitForm()).toEqual({ lines: [{ name: 'a' }, { name: 'c' }] });
  });

  test('expands a recursive schema one level at a time', async () => {
    const { screen, clickButton, submitForm } = await renderOffer({
      type: 'object',
      properties: { name: { type: 'string' }, parent: { $ref: '#' } },
    });
    clickButton('Add: Parent');
    typeInto(screen.getAllByLabelText(/^Name/)[1], 'root');
    expect(submitForm()).toEqual({ parent: { name: 'root' } });
  });

  test('resolves a $ref whose path has an array index', async () => {
    const { screen, submitForm } = await renderOffer({
      type: 'object',
      properties: { from: { allOf: [{ type: 'integer' }] }, to: { $ref: '#/properties/from/allOf/0' } },
    });
    typeInto(screen.getByLabelText(/^To/), '7');
    expect(submitForm()).toEqual({ to: 7 });
  });

  test('switches between the branches of a union', async () => {
    const createVariant = (kind, key) => ({
      title: kind,
      type: 'object',
      properties: { kind: { const: kind }, [key]: { type: 'string' } },
      required: ['kind', key],
    });
    const schema = {
      properties: { pay: { oneOf: [createVariant('card', 'number'), createVariant('bank', 'account')] } },
    };
    const { getField, submitForm } = await renderOffer(schema, { pay: { kind: 'bank', account: 'LT1' } });
    expect(getField('Account').value).toBe('LT1');
    selectOption(getField('Pay: Option'), 'card');
    typeInto(getField('Number'), '4242');
    expect(submitForm()).toEqual({ pay: { kind: 'card', number: '4242' } });
  });

  test('accepts new keys for a free-form object', async () => {
    const stock = { type: 'object', additionalProperties: { type: 'number' } };
    const { getField, clickButton, submitForm } = await renderOffer({
      properties: { stock },
      required: ['stock'],
    });
    typeInto(getField('Name of a new field'), 'mugs');
    clickButton('Add: Stock');
    typeInto(getField('Mugs'), '3');
    expect(submitForm()).toEqual({ stock: { mugs: 3 } });
  });

  test('keeps values that the schema does not describe', async () => {
    const args = { text: 'two\nlines', none: null, deep: { list: [1, true, { a: '' }] } };
    const { submitForm } = await renderOffer({ properties: 7, required: 'text' }, args);
    expect(submitForm()).toEqual(args);
  });

  test('rejects a number beyond double precision', async () => {
    const { getField } = await renderOffer({ properties: { count: { type: 'integer' } } });
    typeInto(getField('Count'), '9007199254740993');
    expect(getField('Count').validationMessage).toBe('This number has too many digits.');
  });

  test('shows an invalid_args error, and keeps the input', async () => {
    const { chat, screen, getField, submitForm } = await renderOffer({
      properties: { code: { type: 'string' } },
    });
    chat.runTool.mockResolvedValue({ code: 'invalid_args', message: 'code must be 4 digits' });
    typeInto(getField('Code'), 'abc');
    submitForm();
    expect((await screen.findByRole('alert')).textContent).toContain('code must be 4 digits');
    expect(getField('Code').value).toBe('abc');
  });
});

describe('commands', () => {
  test('several matches are offered as buttons', async () => {
    const { screen } = mountPanel({
      items: [createItem('offer', { tools: [createOffer('Order'), createOffer('Refund')] })],
    });
    fireEvent.click(await screen.findByRole('button', { name: 'Refund' }));
    expect(screen.getByRole('form').getAttribute('aria-label')).toBe('Refund');
  });

  test('a slash opens the list, and the arrow keys and Enter select a command', async () => {
    const { chat, screen } = mountPanel();
    chat.searchTools.mockResolvedValue([createOffer('Order'), createOffer('Refund')]);
    const input = screen.getByRole('textbox', { name: 'Message' });
    typeInto(input, '/r');
    await screen.findByRole('listbox', { name: 'Commands' });
    fireEvent.keyDown(input, { key: 'ArrowDown' });
    expect(input.getAttribute('aria-activedescendant')).toBe(
      screen.getByRole('option', { name: 'Refund' }).id,
    );
    fireEvent.keyDown(input, { key: 'Enter' });
    fireEvent.submit(screen.getByRole('form', { name: 'Refund' }));
    expect(chat.searchTools).toHaveBeenCalledWith('r');
    expect(chat.runTool).toHaveBeenCalledWith('refund', {});
    expect(chat.send).not.toHaveBeenCalled();
  });

  test('text that starts with a slash and matches nothing is sent as a message', async () => {
    const { chat, screen } = mountPanel({ draft: '/cart is broken' });
    await waitFor(() => expect(screen.getByRole('status').textContent).toContain('No command matches'));
    fireEvent.keyDown(screen.getByRole('textbox'), { key: 'Enter' });
    expect(chat.send).toHaveBeenCalledWith('/cart is broken');
  });
});
