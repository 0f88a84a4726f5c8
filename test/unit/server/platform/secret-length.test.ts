import { expect, test } from 'vitest';
import { readEnvironment } from '../../../../server/platform/environment.ts';

test.each(['ADMIN_TOKEN', 'IDENTITY_SECRET', 'SIGNING_SECRET', 'SECRET_KEY', 'NEW_SECRET_KEY'])(
  'SYNCANIX_%s needs 16 characters',
  (suffix) => {
    const name = `SYNCANIX_${suffix}`;
    for (const secret of ['x'.repeat(15), 'x'.padEnd(16)])
      expect(() => readEnvironment({ [name]: secret })).toThrow(`${name}: Expected at least 16 characters`);
    expect(readEnvironment({ [name]: 'x'.repeat(16), SYNCANIX_MODEL_KEY: 'x' })[name]).toHaveLength(16);
  },
);
