import { act, fireEvent, within } from '@testing-library/preact';
import { onTestFinished, vi } from 'vitest';
import { mountUi } from '../../../../widget/ui/mount.tsx';
import { createChatState } from '../../../support/chat-state.ts';

export function mountPanel(state = {}) {
  const chat = createChatState(vi.fn);
  const setState = (values) =>
    act(() => Object.entries(values).forEach(([name, value]) => (chat[name].value = value)));
  void setState(state);
  const host = document.body.appendChild(document.createElement('div'));
  const root = host.attachShadow({ mode: 'open' });
  let unmount;
  void act(() => void (unmount = mountUi(root, chat)));
  onTestFinished(() => {
    unmount();
    host.remove();
    vi.useRealTimers();
  });
  const screen = within(root.firstElementChild);
  const getButton = (name) => screen.getByRole('button', { name });
  return {
    chat,
    setState,
    root,
    unmount,
    screen,
    getButton,
    clickButton: (name) => fireEvent.click(getButton(name)),
  };
}

export const typeInto = (field, value) => fireEvent.input(field, { target: { value } });

export const selectOption = (select, name) =>
  typeInto(select, within(select).getByRole('option', { name }).value);
