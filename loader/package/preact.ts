import { useLayoutEffect, useRef } from 'preact/hooks';
import { createUseAction, type UseAction } from './use-action.ts';

export const useAction: UseAction = createUseAction({ useRef, useLayoutEffect });
