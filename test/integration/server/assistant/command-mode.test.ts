import { expect, test } from 'vitest';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { waitUntil } from '../../../support/wait.ts';

const createObjectSchema = (properties: object, ...required: string[]) => ({
  type: 'object',
  properties,
  required,
});
const roomSchema = { enum: ['living_room', 'dining_room', 'kitchen'] };
const lightsSchema = createObjectSchema(
  { room: roomSchema, brightness: { type: 'integer', minimum: 0, maximum: 100 } },
  'room',
);
async function sendMessage(text: string) {
  const { visit } = await startAssistant({ model: false });
  const visitor = await visit({
    abilities: [
      createAbility('set_lights', { description: 'Dims or brightens the lamps.', inputSchema: lightsSchema }),
      createAbility('temperature', {
        description: 'How warm a room is.',
        permission: 'read',
        inputSchema: createObjectSchema({ room: roomSchema }, 'room'),
      }),
      createAbility('open_door'),
      createAbility('lock_door'),
      createAbility('order_oil', { permission: 'financial' }),
    ],
  });
  expect(visitor.view.setup.assistant.ai).toBe(false);
  await visitor.send(text);
  return waitUntil(() => visitor.getItems()[1]);
}

test.each([
  [
    'dim the kitchen to 20',
    {
      type: 'call',
      tool: 'set_lights',
      state: 'awaiting_visitor',
      args: { room: 'kitchen', brightness: 20 },
    },
  ],
  [
    'how warm is the dining room?',
    { type: 'call', tool: 'temperature', state: 'ready', args: { room: 'dining_room' } },
  ],
  ['lights to 20', { type: 'offer', tools: [{ name: 'set_lights', args: { brightness: 20 } }] }],
  ['the door', { type: 'offer', tools: [{ name: 'lock_door' }, { name: 'open_door' }] }],
  ['order oil', { type: 'offer', tools: [{ name: 'order_oil' }] }],
  ['sing a song', { type: 'notice', code: 'no_match' }],
])('with no model, "%s"', async (text, expectedItem) => {
  expect(await sendMessage(text)).toMatchObject(expectedItem);
});

test('with no model, the tools of an imported API', async () => {
  const { visit } = await startAssistant({ model: false });
  const createApiTool = (name: string, title: string, permission: string, ...required: string[]) => {
    const properties = Object.fromEntries(required.map((key) => [key, { type: 'string' }]));
    const inputSchema = createObjectSchema(properties, ...required);
    return createAbility(name, { title, description: title, permission, inputSchema });
  };
  const visitor = await visit({
    context: { repo: 'billing' },
    abilities: [
      createApiTool('issue_create_issue', 'Create an issue', 'write', 'repo', 'title'),
      createApiTool('issue_create_milestone', 'Create a milestone', 'write', 'repo'),
      createApiTool('repo_list_branch_protection', 'List branch protections of a repository', 'read', 'repo'),
      createApiTool('repo_list_branches', "List a repository's branches", 'read', 'repo'),
    ],
  });
  const args = { repo: 'billing' };

  // The tag that starts a name does not outweigh a title.
  await visitor.send('create an issue');
  expect(await waitUntil(() => visitor.getItems()[1])).toMatchObject({
    tools: [{ name: 'issue_create_issue', args }],
  });

  // The context prefills the form, but does not run the read: the visitor may mean another repository.
  await visitor.send('list the branches of website');
  expect(await waitUntil(() => visitor.getItems()[3])).toMatchObject({
    type: 'offer',
    tools: [
      { name: 'repo_list_branches', args },
      { name: 'repo_list_branch_protection', args },
    ],
  });
});
