import type { Action } from '../../protocol/page-api.ts';
import { toJsonSchema } from '../validation.ts';
import { registerAction } from './index.ts';

/** The hooks that React and Preact have in common. */
interface Hooks {
  useRef<T>(initial: T): { current: T };
  useLayoutEffect(effect: () => void | (() => void), inputs?: unknown[]): void;
}

/** Registers the action while the component is mounted. Pass a falsy value to skip registration. */
export type UseAction = <Args = Record<string, unknown>, Result = unknown>(
  action: Action<Args, Result> | false | null | undefined,
) => void;

export const createUseAction =
  ({ useRef, useLayoutEffect }: Hooks): UseAction =>
  (action) => {
    const latestAction = useRef(action);
    // A layout effect, so that a call that immediately follows another sees the new state.
    useLayoutEffect(() => {
      if (action) latestAction.current = action;
    });

    // Compared by value, because functions and inline schemas change identity on each render.
    const definition =
      action &&
      JSON.stringify([
        { ...action, inputSchema: toJsonSchema(action) },
        typeof action.confirm,
        !action.preview,
        !action.undo,
      ]);
    useLayoutEffect(() => {
      if (!action) return;
      // Each field is read when it is used, so that a call has the closures of the latest render.
      return registerAction(
        new Proxy({} as typeof action, {
          get: (_, field) => Reflect.get(latestAction.current as object, field),
        }),
      );
    }, [definition]);
  };
