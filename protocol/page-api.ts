// `window.syncanix` and the `syncanix` import: the public contract with site owners. Types only.
import type { CallState } from './calls.ts';
import type { JsonObject } from './json.ts';
import type { Permission } from './policy.ts';

export type Corner = 'bottom-right' | 'bottom-left' | 'top-right' | 'top-left';
export type Theme = 'light' | 'dark' | 'auto';
export type { CallState, Permission };

type Maybe<T> = T | null | undefined | Promise<T | null | undefined>;

type Validation<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

/** A Standard Schema that can give a JSON Schema, as zod 4 does. */
export interface StandardSchema<Output = JsonObject> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly jsonSchema: { readonly input: (options: { readonly target: 'draft-07' }) => JsonObject };
    readonly types?: { readonly output: Output } | undefined;
  };
}

/** The JSON Schema of an object whose properties are the arguments. */
export interface JsonSchema {
  readonly [keyword: string]: unknown;
  readonly '~standard'?: never;
}

export interface ActionContext {
  /** Aborts on a timeout, on sign-out, and when the owner switches the action off. */
  signal: AbortSignal;
  /** Unique to this call, so it serves as an idempotency key. */
  callId: string;
}

export interface PreviewContext {
  /** Aborts on a timeout, on sign-out, and when the call is decided or edited. */
  signal: AbortSignal;
}

/** An object from label to value, or a list. A value is any JSON. */
export type PreviewValues = Record<string, unknown> | readonly { label: string; value: unknown }[];

export interface Action<Args = JsonObject, Result = unknown> {
  /** Letters, digits, `_`, `-` and `.`; up to 64. */
  name: string;
  /** Tells the model what the action does and when to use it. */
  description: string;
  /** What visitors see. It defaults to the name, in words. */
  title?: string;
  inputSchema?: StandardSchema<Args> | JsonSchema;
  /** Defaults to `write`, which the visitor confirms. */
  permission?: Permission;
  /** Always requires the visitor's confirmation. A string or a function gives the dialog's question. */
  confirm?: boolean | string | ((args: Args, context: PreviewContext) => string | Promise<string>);
  /** Gives the values that the dialog and staff see beside the arguments. It must have no side effect. */
  preview?(args: Args, context: PreviewContext): Maybe<PreviewValues>;
  /** The result is sent to the model as JSON. If it throws, the call fails. */
  execute(args: Args, context: ActionContext): Result;
  /** Offers Undo for 30 seconds after a success. */
  undo?(args: Args, result: Awaited<Result>): unknown;
  /** Defaults to 30,000. */
  timeoutMs?: number;
}

export interface Events {
  open: undefined;
  close: undefined;
  /** A finished message. History that is only being displayed gives no event. */
  message: { id: string; role: 'visitor' | 'assistant'; text: string };
  call: { id: string; tool: string; args: JsonObject; state: CallState };
  /** The turn has ended: no reply is pending, and no call is open unless it waits for staff. A reload interrupts nothing. */
  idle: undefined;
  /** The visitor was replaced. Discard what you kept from `message` and `call` events. */
  reset: undefined;
  error: { code: string; message: string };
}

export type TokenProvider = () => Maybe<string>;
/** Resolves once the visitor has signed in again, and rejects if they cancel. */
export type StepUpProvider = (request: { maxAuthAgeSeconds: number }) => unknown;
export type HeadersProvider = (request: { method: string; url: string }) => Maybe<HeadersInit>;

/** Each is also an attribute of the script tag, such as `data-position`. */
export interface LoadOptions {
  /** The URL of the Syncanix server. */
  server: string;
  position?: Corner;
  /** It defaults to the page's language. */
  locale?: string;
  theme?: Theme;
  user?: string;
  launcher?: 'none';
  /** `none` runs everything on the main thread, for a CSP that forbids workers and reports each attempt. */
  worker?: 'none';
  /** Shows the panel that explains each ability. */
  debug?: boolean;
}

export interface Syncanix {
  /** Calls `callback` with this API. Unlike the rest, it also works before the script has loaded. */
  push(callback: (syncanix: Syncanix) => void): void;
  /** Mounts the widget, as the script tag does. It does nothing while one is mounted. */
  load(options: LoadOptions): void;
  /** Replaces any action of the same name, and returns the function that unregisters this one. */
  registerAction<Args = JsonObject, Result = unknown>(action: Action<Args, Result>): () => void;
  unregisterAction(name: string): void;
  open(): void;
  close(): void;
  /** Removes every node, listener, timer, worker and connection. `open` or `load` mounts the widget again. */
  unmount(): void;
  /** Opens the panel and sends as the visitor. */
  send(text: string): void;
  setPosition(corner: Corner): void;
  /** Replaces the page context, which rules and the model see. */
  setContext(context: object): void;
  clearContext(): void;
  /** Replaces the site's own wording for the widget's texts, by key. */
  setTexts(texts: Record<string, string>): void;
  /** `provider` returns the visitor's JWT, or null or undefined for a guest. */
  setTokenProvider(provider: TokenProvider | null): void;
  /** `provider` runs on Confirm, if the tool requires a more recent sign-in than the token's `auth_time`. */
  setStepUpProvider(provider: StepUpProvider | null): void;
  /** An opaque key that grants nothing. Any change but guest to signed-in acts as `reset`, unless this page is stale. */
  setUser(key: string | number | null | undefined): void;
  /** Signs out: discards this visitor and cancels their waiting calls. */
  reset(): void;
  /** `provider` runs before each browser-run request. Its values never reach the Syncanix server. */
  setHeadersProvider(provider: HeadersProvider | null): void;
  /** Returns the function that removes the listener. */
  on<Name extends keyof Events>(event: Name, listener: (detail: Events[Name]) => void): () => void;
}

declare global {
  interface Window {
    syncanix?: Syncanix | ((syncanix: Syncanix) => void)[];
  }
}
