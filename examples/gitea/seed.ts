import type { ApiClient } from './api-client.ts';

const LABEL_COLORS = { bug: '#ee0701', enhancement: '#84b6eb', urgent: '#fbca04', duplicate: '#cccccc' };

/** Creates the private repository maintainer/billing, with issues, labels, a milestone, comments and branches. */
async function seedPrivateRepository(maintainer: ApiClient): Promise<void> {
  await maintainer('POST', '/user/repos', {
    name: 'billing',
    description: 'Invoices and payments',
    private: true,
    auto_init: true,
  });
  const createRecord = (path: string, body: object) =>
    maintainer<{ id: number }>('POST', `/repos/maintainer/billing/${path}`, body);

  const labelIds: Record<string, number> = {};
  for (const [name, color] of Object.entries(LABEL_COLORS))
    labelIds[name] = (await createRecord('labels', { name, color })).id;
  const milestone = await createRecord('milestones', { title: 'Version 1.1' });

  await createRecord('issues', {
    title: 'Invoice totals are off by one cent',
    body: 'Each line is rounded before the lines are added.',
    labels: [labelIds.bug],
    milestone: milestone.id,
    assignees: ['maintainer'],
  });
  await createRecord('issues', {
    title: 'Export invoices as CSV',
    labels: [labelIds.enhancement],
    assignees: ['maintainer'],
  });
  await createRecord('issues', {
    title: 'Wrong total on an invoice with three lines',
    body: 'Three lines of 3.335 add up to 10.02.',
  });
  await createRecord('issues/1/comments', { body: 'It happens only with three or more lines.' });
  await createRecord('issues/1/comments', { body: 'Please ignore this, it was meant for another issue.' });

  await createRecord('branches', { new_branch_name: 'experiment/pdf-export' });
  await createRecord('contents/rounding.md', {
    new_branch: 'fix/rounding',
    message: 'Round the total instead of each line',
    content: btoa('Round once, after the lines are added.\n'),
  });
}

/** Creates the public repository contractor/website, with one issue. */
async function seedPublicRepository(contractor: ApiClient): Promise<void> {
  await contractor('POST', '/user/repos', {
    name: 'website',
    description: 'The public site',
    auto_init: true,
  });
  await contractor('POST', '/repos/contractor/website/issues', {
    title: 'Update the pricing page',
    assignees: ['contractor'],
  });
}

export async function seedGitea(maintainer: ApiClient, contractor: ApiClient): Promise<void> {
  await seedPrivateRepository(maintainer);
  await seedPublicRepository(contractor);
}
