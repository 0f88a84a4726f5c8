import { expect, test } from 'vitest';
import { expectCombinedVersion } from '../../../../server/catalog/record-versions.ts';
import { copySnapshot } from '../../../../server/catalog/snapshot.ts';

const RECORD = { collection: 'connections', name: 'shop', secretNames: ['connections/shop'] } as const;

const snapshot = {
  ...copySnapshot(),
  versions: new Map([
    ['connections/shop', 3],
    ['secrets/connections/shop', 5],
  ]),
};

test('a record is stale if only its secret has changed', () => {
  expect(() => expectCombinedVersion(snapshot, RECORD, 3)).toThrow(
    expect.objectContaining({ code: 'conflict', reason: 'stale_version' }),
  );
});

test.each([5, undefined])('the expected version %s is accepted', (expectedVersion) => {
  expect(() => expectCombinedVersion(snapshot, RECORD, expectedVersion)).not.toThrow();
});
