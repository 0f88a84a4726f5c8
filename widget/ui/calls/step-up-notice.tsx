import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useUi } from '../context/context.ts';

/** Says that Confirm may ask for a sign-in, and then that it is waiting for one. */
export function StepUpNotice({ isSigningIn }: { isSigningIn?: boolean }): JSX.Element {
  const { chat, root, t } = useUi();

  useLayoutEffect(() => {
    // A modal panel makes the page inert, and with it any sign-in form that the site shows there.
    if (isSigningIn && root.querySelector(':modal')) chat.close();
  }, [isSigningIn]);

  return (
    <p class={isSigningIn ? 'actions-notice' : 'hint step-up'} role="status">
      {t(isSigningIn ? 'step_up_pending' : 'step_up')}
    </p>
  );
}
