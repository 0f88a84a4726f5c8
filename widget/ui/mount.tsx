import { render } from 'preact';
import type { MountUi } from '../state/chat-model.ts';
import { createUi, UiContext } from './context/context.ts';
import css from './panel/panel.css?inline';
import { Panel } from './panel/panel.tsx';

export const mountUi: MountUi = (root, chat) => {
  const ui = createUi(root, chat);
  // A separate container, because Preact would reuse or remove the root's other children, such as the launcher.
  const container = root.appendChild(document.createElement('div'));
  ui.adoptStyles(css);
  render(
    <UiContext.Provider value={ui}>
      <Panel />
    </UiContext.Provider>,
    container,
  );
  return () => {
    render(null, container);
    container.remove();
    ui.dispose();
  };
};
