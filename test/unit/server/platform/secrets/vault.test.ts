import { expect, test } from 'vitest';
import { createVault } from '../../../../../server/platform/secrets/vault.ts';

test('a sealed value is randomized, and unseals only with the same key and name', () => {
  const vault = createVault('first key');
  const sealed = vault.seal('name', 'größe');
  expect(vault.seal('name', 'größe')).not.toBe(sealed);
  expect(createVault('first key').unseal('name', sealed)).toBe('größe');
  expect(() => vault.unseal('other name', sealed)).toThrow('unable to authenticate');
  expect(() => createVault('second key').unseal('name', sealed)).toThrow('unable to authenticate');
});
