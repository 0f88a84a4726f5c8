import { expect, test } from 'vitest';
import { createVault } from '../../../../../server/platform/secrets/vault.ts';

const [OLD_KEY, NEW_KEY] = ['the-old-key-of-this-server', 'the-new-key-of-this-server'];

test('a secret unseals only with its key, its name and an unmodified ciphertext', () => {
  const vault = createVault(OLD_KEY);
  const sealed = vault.seal('a', 'secret');
  expect(vault.unseal('a', sealed)).toBe('secret');
  expect(vault.seal('a', 'secret')).not.toBe(sealed);
  expect(() => createVault(NEW_KEY).unseal('a', sealed)).toThrow();
  expect(() => vault.unseal('b', sealed)).toThrow();
  expect(() => vault.unseal('a', sealed.slice(0, -2))).toThrow();
});
