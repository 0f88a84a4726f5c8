import { useLayoutEffect, useRef } from 'react';
import { createUseAction, type UseAction } from './use-action.ts';

export const useAction: UseAction = createUseAction({ useRef, useLayoutEffect });
