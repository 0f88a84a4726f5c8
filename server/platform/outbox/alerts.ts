import { isDeepStrictEqual } from 'node:util';
import proxyAddr from 'proxy-addr';
import type { Alert, AlertKind } from '../../../protocol/admin/alerts.ts';
import type { Store, Transaction } from '../database/store.ts';
import { enqueueAlertEvent } from './queue.ts';

/** The store, or one of its transactions. */
type AlertTarget = Pick<Transaction, 'db' | 'publish'>;

interface AlertDetail {
  message: string;
  /** For `untrusted_proxy`: the peer's IP address. The alert ends once that address is trusted. */
  proxyAddress?: string;
  /** For an alert of `updateListAlert`: what it is about. */
  names?: string[];
  dismissedAt?: number;
}

/** These expire with their UTC day. They describe that day's budget, or a failure that is raised again while it lasts. */
const DAILY_KINDS: readonly AlertKind[] = [
  'token_budget',
  'token_share',
  'storage_budget',
  'embedding_model',
  'model_fallback',
];

const DAY_MS = 86_400_000;
const isToday = (timestamp = 0): boolean => timestamp >= Date.now() - (Date.now() % DAY_MS);

async function readAlerts({ db }: Pick<Transaction, 'db'>) {
  const rows = await db.selectFrom('alerts').selectAll().orderBy('at', 'desc').execute();
  return rows.map(({ kind, at, detail }) => ({ kind, at, detail: JSON.parse(detail) as AlertDetail }));
}

const findAlert = async (target: Pick<Transaction, 'db'>, kind: AlertKind) =>
  (await readAlerts(target)).find((alert) => alert.kind === kind);

async function saveAlert({ db, publish }: AlertTarget, kind: AlertKind, detail: AlertDetail): Promise<void> {
  const columns = { at: Date.now(), detail: JSON.stringify(detail) };
  await db
    .insertInto('alerts')
    .values({ kind, ...columns })
    .onConflict((conflict) => conflict.column('kind').doUpdateSet(columns))
    .execute();
  publish('alerts');
}

/** Stores an alert, replacing the earlier one of the same `kind`. A dismissal from this UTC day stays in force. */
export async function raiseAlert(
  { db, publish }: AlertTarget,
  kind: AlertKind,
  message: string,
  { proxyAddress }: Pick<AlertDetail, 'proxyAddress'> = {},
): Promise<void> {
  const previous = await findAlert({ db }, kind);
  const dismissedAt = previous?.detail.dismissedAt;
  const detail: AlertDetail = { message, proxyAddress, ...(isToday(dismissedAt) && { dismissedAt }) };
  await saveAlert({ db, publish }, kind, detail);
  // One event per kind and UTC day, however often the condition recurs. Each restore is a separate event.
  if (kind === 'restored' || !isToday(previous?.at))
    await enqueueAlertEvent({ db, publish }, { kind, message });
}

export async function clearAlert({ db, publish }: AlertTarget, kind: AlertKind): Promise<void> {
  await db.deleteFrom('alerts').where('kind', '=', kind).execute();
  publish('alerts');
}

/**
 * Keeps an alert that lasts while `names` is not empty. A new name is a new event: it ends a dismissal, and is sent to
 * webhooks. Unchanged `names` cause no write.
 */
export async function updateListAlert(
  store: Store,
  kind: AlertKind,
  names: string[],
  message: string,
): Promise<void> {
  if (isDeepStrictEqual((await findAlert(store, kind))?.detail.names ?? [], names)) return;
  await store.transact(async (tx) => {
    if (!names.length) return clearAlert(tx, kind);
    const previous = (await findAlert(tx, kind))?.detail;
    const hasNewName = !new Set(names).isSubsetOf(new Set(previous?.names));
    await saveAlert(tx, kind, { ...(!hasNewName && previous), message, names });
    if (hasNewName) await enqueueAlertEvent(tx, { kind, message });
  });
}

/** Hides an alert. If its condition recurs, it returns on the next UTC day. */
export async function dismissAlert(target: AlertTarget, kind: AlertKind): Promise<void> {
  // Each restore is a separate event, which an earlier dismissal must not hide.
  if (kind === 'restored') return clearAlert(target, kind);
  const alert = await findAlert(target, kind);
  if (!alert) return;
  const detail = JSON.stringify({ ...alert.detail, dismissedAt: Date.now() });
  await target.db.updateTable('alerts').set({ detail }).where('kind', '=', kind).execute();
  target.publish('alerts');
}

interface ListOptions {
  /** `SYNCANIX_TRUSTED_PROXIES`. */
  trustedProxies?: string[];
  /** Also lists the alerts that were dismissed in this UTC day. */
  includeDismissed?: boolean;
}

/** Lists the alerts that still apply, newest first. */
export async function listAlerts(
  target: Pick<Transaction, 'db'>,
  { trustedProxies = [], includeDismissed = false }: ListOptions = {},
): Promise<Alert[]> {
  const isTrusted = proxyAddr.compile(trustedProxies);
  return (await readAlerts(target))
    .filter(({ kind, at }) => !DAILY_KINDS.includes(kind) || isToday(at))
    .filter(({ detail: { proxyAddress } }) => !proxyAddress || !isTrusted(proxyAddress, 0))
    .filter(({ detail: { dismissedAt } }) => !dismissedAt || (includeDismissed && isToday(dismissedAt)))
    .map(({ kind, at, detail }) => ({ kind, at: new Date(at).toISOString(), message: detail.message }));
}
