// Compiled against the built package by package.test.ts, and never run.
import syncanix, { load, on, registerAction, type Action, type CallState } from 'syncanix';
import { useAction as usePreactAction } from 'syncanix/preact';
import { useAction } from 'syncanix/react';
import { z } from 'zod';

const baseAction = { name: 'add', description: 'Adds.' };
const inputSchema = z.object({ sku: z.string(), quantity: z.int().default(1) });

registerAction({
  ...baseAction,
  inputSchema,
  confirm: ({ sku }) => sku,
  execute: async ({ quantity }, { signal, callId }) => ({ line: quantity satisfies number, signal, callId }),
  undo: (args, result) => [args.sku satisfies string, result.line satisfies number],
}) satisfies () => void;

// @ts-expect-error The schema has no such field.
registerAction({ ...baseAction, inputSchema, execute: ({ colour }) => colour });
// @ts-expect-error The same, through the hook.
useAction({ ...baseAction, inputSchema, execute: ({ colour }) => colour });
usePreactAction(
  Math.random() > 0.5 ? { ...baseAction, inputSchema, execute: ({ sku }) => sku satisfies string } : null,
);

const jsonSchema = { type: 'object', properties: { sku: { type: 'string' } } } as const;
registerAction({ ...baseAction, inputSchema: jsonSchema, execute: ({ sku }: { sku: string }) => sku });
// @ts-expect-error A JSON Schema gives no types, so an argument is unknown until the site says otherwise.
registerAction({ ...baseAction, inputSchema: jsonSchema, execute: ({ sku }) => sku satisfies string });

// @ts-expect-error No such permission.
export const action: Action = { ...baseAction, permission: 'root', execute() {} };
// @ts-expect-error The server is required.
load({ position: 'top-left' });

on('call', ({ state }) => state satisfies CallState);
// @ts-expect-error No such event.
on('typing', () => {});

syncanix.setTokenProvider(async () => undefined);
syncanix.setStepUpProvider(async ({ maxAuthAgeSeconds }) => maxAuthAgeSeconds.toFixed());
syncanix.setHeadersProvider(({ method }) => ({ 'X-Method': method }));
(window.syncanix ||= []).push((api) => api.open());
