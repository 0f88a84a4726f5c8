// The stories prove something only if the scripted model can't use what a real one would not know.
import { expect, test } from '@playwright/test';
import { createResponder } from './scripted-model.ts';

const defineTool = (name: string, ...argumentNames: string[]) => ({
  function: { name, parameters: { properties: Object.fromEntries(argumentNames.map((key) => [key, {}])) } },
});

const REQUEST = {
  tools: [
    {
      function: {
        name: 'search-tools',
        parameters: { properties: { names: { description: 'edit issue_{pin,remove}' } } },
      },
    },
    defineTool('edit', 'repo', 'index', 'labels', 'milestone', 'team'),
  ],
  messages: [
    { role: 'user', content: '<page_state>{"context":{"repo":"billing","index":3}}</page_state> Like #4' },
    { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'gitea_issue_list_labels' } }] },
    { role: 'tool', tool_call_id: 'a', content: '[{"id":1,"name":"bug"}]' },
  ],
};

const createCaller = (name: string, args: Record<string, unknown>) =>
  createResponder(function* () {
    yield { name, args };
    return 'Done.';
  });

test('the model may use ids from a result, the context and the message', () => {
  for (const args of [{ repo: 'billing', index: 3, labels: [1] }, { index: 4 }])
    expect(createCaller('edit', args)(REQUEST)).toEqual({ calls: [{ name: 'edit', args }] });
});

test('the model fails on an id that it was not shown, or was shown for another kind of record', () => {
  for (const args of [{ labels: [1, 2] }, { milestone: 1 }, { index: 1 }, { repo: 'website' }, { team: 1 }])
    expect(() => createCaller('edit', args)(REQUEST)).toThrow('which was not shown');
});

test('the model fails on a tool or an argument that search-tools does not load', () => {
  const cases = [
    { name: 'issue_remove', args: {}, error: 'neither given nor loaded' },
    { name: 'edit', args: { title: 'New' }, error: 'is not in the definition' },
  ];
  for (const { name, args, error } of cases) {
    const respond = createCaller(name, args);
    expect(respond(REQUEST)).toEqual({ calls: [{ name: 'search-tools', args: { names: [name] } }] });
    expect(() => respond(REQUEST)).toThrow(error);
  }
});

test('the model can’t load a tool whose name is not in the outline', () => {
  expect(() => createCaller('issue_lock', {})(REQUEST)).toThrow('is not in the outline');
});
