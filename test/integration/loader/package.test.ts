// Both tests use the built package, as a site would.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

function runNode(...args: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test('the public types accept valid usage and reject invalid usage', () => {
  expect(runNode('node_modules/typescript/bin/tsc', '-p', 'test/integration/loader/types')).toEqual({
    status: 0,
    output: '',
  });
});

test('on a server the import and the hook do nothing, and leave no global', () => {
  const code = `
    import { createElement } from 'react';
    import { renderToString } from 'react-dom/server';
    import syncanix from 'syncanix';
    import { useAction } from 'syncanix/react';
    const action = { name: 'a', description: 'A.', execute() {} };
    syncanix.registerAction(action)();
    for (const method of Object.values(syncanix)) method({ server: 'https://assistant.example.com' });
    console.log(renderToString(createElement(() => (useAction(action), 'rendered'))), 'syncanix' in globalThis);`;
  expect(runNode('--input-type=module', '-e', code)).toEqual({ status: 0, output: 'rendered false\n' });
});
