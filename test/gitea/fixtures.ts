import { expect, test as base, type Page } from '@playwright/test';
import { createGiteaClient } from '../../examples/gitea/gitea.ts';
import { createChatDriver } from '../support/browser.ts';
import { startModel, type MockModel } from '../support/model.ts';
import { spawnExample } from './example-process.ts';
import { createResponder, type Script } from './scripted-model.ts';

export { expect };

type Username = 'maintainer' | 'contractor';
type Example = Awaited<ReturnType<ReturnType<typeof spawnExample>['waitUntilReady']>>;

/** Locators and actions for Gitea and its widget. */
export function createGiteaDriver(page: Page, { giteaUrl, password }: Example) {
  const chat = createChatDriver(page);
  const visitPath = (path: string) => page.goto(giteaUrl + path);
  const authorizeButton = page.getByRole('button', { name: 'Authorize Application' });
  return {
    ...chat,
    page,
    visitPath,
    authorizeButton,
    async signIn(username: Username, path: string) {
      await visitPath(`/user/login?redirect_to=${encodeURIComponent(path)}`);
      await page.getByLabel('Username or Email Address').fill(username);
      await page.getByLabel('Password').fill(password);
      await page.getByRole('button', { name: 'Sign In' }).click();
      await page.waitForURL(giteaUrl + path);
    },
    async signOut() {
      await page.locator('#navbar .dropdown').last().click();
      await page.getByText('Sign Out').click();
      await page.getByRole('link', { name: 'Sign In' }).waitFor();
    },
    /** Opens the chat for a user who has not consented yet. */
    async openAndAuthorize() {
      await chat.launcher.click();
      await authorizeButton.click();
      await expect(chat.input).toBeVisible();
    },
  };
}

export type GiteaDriver = ReturnType<typeof createGiteaDriver>;

/** Makes `model` answer its next requests with `script`. Resolves to those requests, and rejects if a check fails. */
export function scriptTurn(model: MockModel, script: Script): Promise<any[]> {
  const { promise, resolve, reject } = Promise.withResolvers<any[]>();
  const respond = createResponder(script);
  const requests: any[] = [];
  model.enqueueReplies(function answerRequest(request) {
    requests.push(request);
    try {
      const reply = respond(request);
      if (reply.calls) model.enqueueReplies(answerRequest);
      else resolve(requests);
      return reply;
    } catch (error) {
      reject(error);
      return 'The script failed.';
    }
  });
  return promise;
}

interface WorkerFixtures {
  model: MockModel;
  example: Example;
  /** One tab for all tests of a file. */
  gitea: GiteaDriver;
  /** Reads from the API of maintainer/billing, as its owner. */
  readBilling: (path: string) => Promise<any>;
}

export const test = base.extend<object, WorkerFixtures>({
  model: [
    async ({}, use) => {
      const model = await startModel();
      await use(model);
      await model.close();
    },
    { scope: 'worker' },
  ],
  example: [
    async ({ model }, use) => {
      const example = spawnExample(model.env);
      try {
        await use(await example.waitUntilReady());
      } finally {
        await example.interrupt();
      }
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  gitea: [
    async ({ browser, example }, use) => {
      const context = await browser.newContext();
      const errors: Error[] = [];
      const origins = new Set<string>();
      context.on('weberror', (error) => errors.push(error.error()));
      context.on('request', (request) => origins.add(new URL(request.url()).origin));
      await use(createGiteaDriver(await context.newPage(), example));
      await context.close();
      expect(errors).toEqual([]);
      expect(origins).toEqual(new Set([example.giteaUrl, example.syncanixUrl]));
    },
    { scope: 'worker' },
  ],
  readBilling: [
    async ({ example }, use) => {
      const client = createGiteaClient(example.giteaUrl, 'maintainer', example.password);
      await use((path) => client('GET', `/repos/maintainer/billing/${path}`));
    },
    { scope: 'worker' },
  ],
});
