// The `syncanix` import. Importing it does nothing, and on a server neither does calling it.
import type { Syncanix } from '../../protocol/page-api.ts';
import { installApi } from '../api.ts';

export type * from '../../protocol/page-api.ts';

const noop = () => {};

const forwardMethod = <Name extends keyof Syncanix>(name: Name): Syncanix[Name] =>
  ((...args: unknown[]) =>
    typeof document === 'undefined'
      ? noop
      : Reflect.apply(installApi()[name], undefined, args)) as Syncanix[Name];

export const syncanix: Syncanix = {
  push: forwardMethod('push'),
  load: forwardMethod('load'),
  registerAction: forwardMethod('registerAction'),
  unregisterAction: forwardMethod('unregisterAction'),
  open: forwardMethod('open'),
  close: forwardMethod('close'),
  unmount: forwardMethod('unmount'),
  send: forwardMethod('send'),
  setPosition: forwardMethod('setPosition'),
  setContext: forwardMethod('setContext'),
  clearContext: forwardMethod('clearContext'),
  setTexts: forwardMethod('setTexts'),
  setTokenProvider: forwardMethod('setTokenProvider'),
  setStepUpProvider: forwardMethod('setStepUpProvider'),
  setUser: forwardMethod('setUser'),
  reset: forwardMethod('reset'),
  setHeadersProvider: forwardMethod('setHeadersProvider'),
  on: forwardMethod('on'),
};

export const {
  push,
  load,
  registerAction,
  unregisterAction,
  open,
  close,
  unmount,
  send,
  setPosition,
  setContext,
  clearContext,
  setTexts,
  setTokenProvider,
  setStepUpProvider,
  setUser,
  reset,
  setHeadersProvider,
  on,
} = syncanix;

export default syncanix;
