import { onTestFinished } from 'vitest';
import { startModel, type ModelOptions, type ScriptedReply } from './model.ts';
import { startTestServer } from './server.ts';
import { createVisitor } from './visitor.ts';

/** Calls `resource.close` when the current Vitest test ends. Returns `resource`. */
export function closeAfterTest<T extends { close(): unknown }>(resource: T): T {
  onTestFinished(async () => {
    await resource.close();
  });
  return resource;
}

/**
 * Starts a server and a mock model for the current Vitest test. `model` is the default reply, or false for command
 * mode. `modelOptions` goes to `startModel`, and other options go to `startTestServer`.
 */
export async function startAssistant({
  model: defaultReply,
  modelOptions,
  env,
  ...options
}: { model?: ScriptedReply | false; modelOptions?: ModelOptions; [option: string]: any } = {}) {
  const model = closeAfterTest(await startModel(defaultReply || undefined, modelOptions));
  const server = closeAfterTest(
    await startTestServer({ ...options, env: { ...(defaultReply !== false && model.env), ...env } }),
  );

  /** Creates a visitor, and opens its event stream. */
  async function visit(visitorOptions: object = {}) {
    const visitor = createVisitor(server.url, visitorOptions);
    onTestFinished(visitor.disconnect);
    await visitor.connect();
    return visitor;
  }

  return { model, server, admin: server.admin, visit };
}

export const createAbility = (name: string, overrides: object = {}) => ({
  name,
  description: `Does ${name}.`,
  ...overrides,
});
