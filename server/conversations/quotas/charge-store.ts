// Stores charges, and keeps each bucket equal to the sum of its charges. A writer must hold the tool's lock.
import type BigNumber from 'bignumber.js';
import { sql } from 'kysely';
import type { Database } from '../../platform/database/engine.ts';
import { computeHexDigest } from '../../platform/digest.ts';
import { sumAmounts } from './amounts.ts';
import type { Charge } from './charges.ts';
import { BUCKET_WIDTHS_MS, getBucketStart, partitionWindow } from './windows.ts';

/** The most calls in one write. With `MAX_QUOTAS` charges each, it stays under SQLite's limit on parameters. */
export const CALL_BATCH_SIZE = 100;

/** Identifies one total. A null `subject` is the total of all visitors. */
export type Meter = Pick<Charge, 'tool' | 'measure' | 'subject'>;

const getSeries = ({ tool, measure, subject }: Meter, widthMs: number): string =>
  computeHexDigest(JSON.stringify([tool, measure, subject, widthMs]), 32);

/** Returns the sum of the charges of `meter` since `windowStart`. */
export async function readTotal(db: Database, meter: Meter, windowStart: number): Promise<BigNumber> {
  const { firstBucketAt, ranges } = partitionWindow(windowStart);
  const rows = await db
    .selectFrom('quota_charges')
    .select('amount')
    .where('tool', '=', meter.tool)
    .where('measure', '=', meter.measure)
    .$if(meter.subject !== null, (query) => query.where('subject', '=', meter.subject))
    .where('at', '>=', windowStart)
    .where('at', '<', firstBucketAt)
    .unionAll(
      ranges.map(({ widthMs, startAt, endAt }) =>
        db
          .selectFrom('quota_buckets')
          .select('amount')
          .where('series', '=', getSeries(meter, widthMs))
          .where('start_at', '>=', startAt)
          .where('start_at', '<', endAt),
      ),
    )
    .execute();
  return sumAmounts(rows.map(({ amount }) => amount));
}

interface BucketKey {
  series: string;
  start_at: number;
}

const listBucketKeys = (charge: Charge): BucketKey[] =>
  [...new Set([null, charge.subject])].flatMap((subject) =>
    BUCKET_WIDTHS_MS.map((widthMs) => ({
      series: getSeries({ ...charge, subject }, widthMs),
      start_at: getBucketStart(charge.at, widthMs),
    })),
  );

/** Adds `charges`, multiplied by `sign`, to their buckets. A bucket whose sum is zero has no row. */
async function updateBuckets(db: Database, charges: Charge[], sign: 1 | -1): Promise<void> {
  const changes = charges.flatMap((charge) => {
    const amount = sumAmounts([charge.amount]).times(sign);
    return listBucketKeys(charge).map((key) => ({ ...key, amount }));
  });
  if (!changes.length) return;
  const groupByBucket = <Row extends BucketKey>(rows: Row[]) =>
    Map.groupBy(rows, ({ series, start_at }) => `${series} ${start_at}`).values();

  const keys = [...groupByBucket(changes)].map(
    ([key]) => sql`(${key!.series}, cast(${key!.start_at} as bigint))`,
  );
  const previousRows = await db
    .deleteFrom('quota_buckets')
    .where(sql<boolean>`(series, start_at) in (select * from (values ${sql.join(keys)}) as keys)`)
    .returningAll()
    .execute();
  const rows = [...groupByBucket([...previousRows, ...changes])]
    .map((group) => ({ ...group[0]!, amount: sumAmounts(group.map(({ amount }) => amount)).toFixed() }))
    .filter(({ amount }) => amount !== '0');
  if (rows.length) await db.insertInto('quota_buckets').values(rows).execute();
}

/** Skips a charge that is already stored, so a call counts once. */
export async function addCharges(db: Database, charges: Charge[]): Promise<void> {
  if (!charges.length) return;
  const insertedCharges = await db
    .insertInto('quota_charges')
    .values(charges)
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .execute();
  await updateBuckets(db, insertedCharges, 1);
}

/** Deletes the charges with these `ids`, and returns them. */
export async function removeCharges(db: Database, ids: string[]): Promise<Charge[]> {
  if (!ids.length) return [];
  const charges = await db.deleteFrom('quota_charges').where('id', 'in', ids).returningAll().execute();
  await updateBuckets(db, charges, -1);
  return charges;
}
