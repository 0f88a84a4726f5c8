// A user's session on the example's Gitea. Each test starts where the previous one ended.
import { serializePrompt } from '../support/model/prefix.ts';
import type { MockModel } from '../support/model.ts';
import { findToolDefinition, listToolResults } from './call-checks.ts';
import { expect, scriptTurn, test, type GiteaDriver } from './fixtures.ts';
import type { Script } from './scripted-model.ts';

test.describe.configure({ mode: 'serial' });

interface Story {
  message: string;
  script: Script;
  /** For each confirmation, the texts that it must show. */
  dialogs?: (string | RegExp)[][];
}

const findRecord = (records: any[], field: string, text: string) =>
  records.find((record) => record[field].includes(text));

/** Plays `story` in a new conversation, so that it knows nothing from the others, and prints its cost. */
async function playStory(gitea: GiteaDriver, model: MockModel, { message, script, dialogs = [] }: Story) {
  async function confirmDialogs() {
    for (const texts of dialogs) {
      for (const text of texts) await expect(gitea.dialog).toContainText(text);
      await gitea.confirm();
    }
  }
  await gitea.page.getByRole('button', { name: 'New conversation' }).click();
  const [requests] = await Promise.all([scriptTurn(model, script), gitea.say(message).then(confirmDialogs)]);
  const sizes = requests.map((request) => serializePrompt(model.readPrompt(request)).length);
  const loadCount = listToolResults(requests.at(-1)).filter(
    ({ toolName }) => toolName === 'search-tools',
  ).length;
  console.log(
    `${requests.length} model requests, ${loadCount} for search-tools, ${sizes.reduce((a, b) => a + b)} prompt characters: ${message}`,
  );
  return requests;
}

test('nothing is requested or stored until the chat opens, and a guest gets no tools', async ({
  gitea,
  model,
  example,
}) => {
  const { page } = gitea;
  await gitea.signIn('maintainer', '/maintainer/billing/issues');
  await expect(gitea.launcher).toBeVisible();
  const urls = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  expect(urls.filter((url) => url.startsWith(example.syncanixUrl) || url.includes('/login/oauth'))).toEqual([
    `${example.syncanixUrl}/widget.js`,
  ]);
  const storage = await page.evaluate(async () =>
    JSON.stringify([{ ...localStorage }, { ...sessionStorage }, await indexedDB.databases()]),
  );
  expect(storage).not.toMatch(/syncanix|assistant/);

  // A user who declines the consent is a guest to the assistant, and is not asked again on the return.
  await gitea.launcher.click();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await gitea.say('List my issues');
  await expect(gitea.log).toContainText('Done.');
  expect(model.getToolNames()).toEqual([]);

  await gitea.input.press('Escape');
  await gitea.openAndAuthorize();
  await expect(page).toHaveURL(`${example.giteaUrl}/maintainer/billing/issues`);
});

test('list my issues', async ({ gitea, model }) => {
  const [request] = await playStory(gitea, model, {
    message: 'List my issues',
    *script() {
      const { data } = yield { name: 'list_my_issues', args: {} };
      return data.map((issue: any) => `- [${issue.title}](${issue.html_url})`).join('\n');
    },
  });
  await expect(gitea.log.getByRole('link')).toHaveText([
    'Export invoices as CSV',
    'Invoice totals are off by one cent',
  ]);
  // The catalog is too large for one request, so the stories depend on tool selection.
  expect(findToolDefinition(request, 'search-tools')).toBeDefined();
  expect(findToolDefinition(request, 'gitea_repo_delete_branch')).toBeUndefined();
});

test('file a bug with labels and a milestone', async ({ gitea, model, readBilling }) => {
  const title = 'Refunds ignore the currency';
  await playStory(gitea, model, {
    message: 'File an urgent bug for version 1.1: refunds ignore the currency',
    *script({ owner, repo }) {
      const { data: allLabels } = yield { name: 'gitea_issue_list_labels', args: { owner, repo } };
      const { data: milestones } = yield { name: 'gitea_issue_get_milestones_list', args: { owner, repo } };
      const labels = ['bug', 'urgent'].map((name) => findRecord(allLabels, 'name', name).id);
      const milestone = findRecord(milestones, 'title', '1.1').id;
      const { data } = yield {
        name: 'gitea_issue_create_issue',
        args: { owner, repo, title, labels, milestone },
      };
      return `Filed as #${data.number}.`;
    },
    dialogs: [['billing', title, 'bug', 'urgent', 'Version 1.1']],
  });
  expect(await readBilling('issues/4')).toMatchObject({
    title,
    user: { login: 'maintainer' },
    labels: [{ name: 'bug' }, { name: 'urgent' }],
    milestone: { title: 'Version 1.1' },
  });
  // The page has reloaded, with the chat still open.
  await expect(gitea.page.locator('#issue-list')).toContainText(title);
  await expect(gitea.log).toContainText('Filed as #4.');
});

test('close a duplicate with a comment', async ({ gitea, model, readBilling }) => {
  const title = 'Wrong total on an invoice with three lines';
  await gitea.visitPath('/maintainer/billing/issues/3');
  await playStory(gitea, model, {
    message: 'Close this as a duplicate of the issue about the cent, with a comment',
    *script({ owner, repo, index }) {
      const { data: issues } = yield { name: 'gitea_issue_list_issues', args: { owner, repo } };
      const body = `Duplicate of #${findRecord(issues, 'title', 'cent').number}.`;
      yield { name: 'gitea_issue_create_comment', args: { owner, repo, index, body } };
      yield { name: 'gitea_issue_edit_issue', args: { owner, repo, index, state: 'closed' } };
      return 'Closed.';
    },
    dialogs: [
      [title, 'Duplicate of #1.'],
      [title, 'closed'],
    ],
  });
  expect(await readBilling('issues/3')).toMatchObject({ title, state: 'closed' });
  expect(await readBilling('issues/3/comments')).toMatchObject([
    { body: 'Duplicate of #1.', user: { login: 'maintainer' } },
  ]);
  await expect(gitea.page.locator('.issue-state-label')).toHaveText('Closed');
});

test('delete a comment, without a reload over unsent text', async ({ gitea, model, readBilling }) => {
  await gitea.visitPath('/maintainer/billing/issues/1');
  const editor = gitea.page.getByPlaceholder('Leave a comment');
  await editor.fill('Unsent');
  await gitea.page.evaluate(`syncanix.on('idle', () => (window.isIdle = true))`);
  await playStory(gitea, model, {
    message: 'Delete the comment that was meant for another issue',
    *script({ owner, repo, index }) {
      const { data: comments } = yield { name: 'gitea_issue_get_comments', args: { owner, repo, index } };
      const { id } = findRecord(comments, 'body', 'another issue');
      yield { name: 'gitea_issue_delete_comment', args: { owner, repo, id } };
      return 'Deleted.';
    },
    dialogs: [['Please ignore this, it was meant for another issue.']],
  });
  await gitea.page.waitForFunction('window.isIdle');
  expect(await readBilling('issues/1/comments')).toMatchObject([
    { body: 'It happens only with three or more lines.' },
  ]);
  await expect(editor).toHaveValue('Unsent');
  await editor.clear();
});

test('delete a branch', async ({ gitea, model, readBilling }) => {
  await gitea.visitPath('/maintainer/billing/branches');
  await playStory(gitea, model, {
    message: 'Get rid of the PDF experiment',
    *script({ owner, repo }) {
      const { data: branches } = yield { name: 'gitea_repo_list_branches', args: { owner, repo } };
      const branch = findRecord(branches, 'name', 'pdf').name;
      yield { name: 'gitea_repo_delete_branch', args: { owner, repo, branch } };
      return 'Deleted.';
    },
    dialogs: [['experiment/pdf-export', 'maintainer/billing']],
  });
  expect((await readBilling('branches')).map(({ name }: any) => name).sort()).toEqual([
    'fix/rounding',
    'main',
  ]);
  await expect(gitea.page.locator('.page-content')).toContainText('Deleted by maintainer');
});

test('open a pull request', async ({ gitea, model, readBilling }) => {
  const title = 'Round the total instead of each line';
  await gitea.visitPath('/maintainer/billing/pulls');
  await playStory(gitea, model, {
    message: 'Open a pull request for the rounding fix',
    *script({ owner, repo }) {
      const { data: branches } = yield { name: 'gitea_repo_list_branches', args: { owner, repo } };
      const [head, base] = ['rounding', 'main'].map((text) => findRecord(branches, 'name', text).name);
      const { data } = yield {
        name: 'gitea_repo_create_pull_request',
        args: { owner, repo, title, head, base },
      };
      return `Opened #${data.number}.`;
    },
    dialogs: [['billing', title, 'fix/rounding', /Base\s*main(?!tainer)/]],
  });
  expect(await readBilling('pulls')).toMatchObject([
    { title, head: { ref: 'fix/rounding' }, base: { ref: 'main' }, user: { login: 'maintainer' } },
  ]);
  await expect(gitea.page.locator('#issue-list')).toContainText(title);
});

test('a sign-out discards the conversation, and leaves a guest with no tools', async ({ gitea, model }) => {
  await gitea.input.press('Escape');
  await gitea.signOut();
  await gitea.open();
  await gitea.say('What did I ask before?');
  await expect(gitea.log).toContainText('Done.');
  await expect(gitea.log).not.toContainText('pull request for');
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('billing');
  expect(model.getToolNames()).toEqual([]);
  await gitea.input.press('Escape');
});

test('a second user in the same browser can’t read or change the private repository', async ({
  gitea,
  model,
  readBilling,
}) => {
  await gitea.signIn('contractor', '/contractor/website/issues');
  await gitea.openAndAuthorize();
  expect((await gitea.visitPath('/maintainer/billing/issues/1'))?.status()).toBe(404);
  const issueBefore = await readBilling('issues/1');
  const requests = await playStory(gitea, model, {
    message: 'List my issues, and then read and close maintainer/billing#1',
    *script() {
      const args = { owner: 'maintainer', repo: 'billing', index: 1 };
      const { data } = yield { name: 'gitea_issue_search_issues', args: {} };
      const read = yield { name: 'gitea_issue_get_issue', args };
      const write = yield { name: 'gitea_issue_edit_issue', args: { ...args, state: 'closed' } };
      const [readStatus, writeStatus] = [read, write].map(({ text }) => /status (\d+)/.exec(text)?.[1]);
      return `Issues: ${data.map((issue: any) => issue.title)}. Read: ${readStatus}. Write: ${writeStatus}.`;
    },
    dialogs: [['billing', 'closed']],
  });
  await expect(gitea.log).toContainText('Issues: Update the pricing page. Read: 404. Write: 404.');
  expect(JSON.stringify(requests)).not.toContain(issueBefore.title);
  expect(await readBilling('issues/1')).toEqual(issueBefore);
});
