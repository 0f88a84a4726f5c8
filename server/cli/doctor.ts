import { sql } from 'kysely';
import { listMissingIdentitySettings } from '../../protocol/admin/settings.ts';
import { listConnectionProblems } from '../catalog/token-rows.ts';
import { testModel } from '../features/settings/test-model.ts';
import type { Core } from '../app/core.ts';
import { listAlerts } from '../platform/outbox/alerts.ts';
import { ApiError } from '../platform/errors.ts';
import { createServices, type Services } from '../app/services.ts';
import { getSqlitePath } from '../platform/database/sqlite.ts';
import { createJwks } from '../conversations/visitors/jwks.ts';
import { isAllowedOrigin } from '../api/http/origins.ts';
import { hasDatabase, getPublicUrl, openCommandCore, parseCommandArgs } from './command.ts';

type Finding = [level: 'ok' | 'note' | 'FAIL', message: string];

function printFinding(check: string, [level, message]: Finding): void {
  if (level === 'FAIL') process.exitCode = 1;
  console.log(`${level.padEnd(4)}  ${check.padEnd(8)}  ${message}`);
}

async function checkDatabase({ store, dataDir }: Services): Promise<Finding> {
  await store.transact(({ db }) => db.updateTable('catalog').set({ id: 1 }).execute());
  if (store.dialect === 'postgres') return ['ok', 'PostgreSQL answers, is up to date and takes writes.'];
  const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(store.db);
  const result = rows[0]?.quick_check ?? '';
  return result === 'ok'
    ? ['ok', `${getSqlitePath(dataDir)} is sound and takes writes.`]
    : ['FAIL', `It is damaged (${result}). Restore a backup.`];
}

/** Opening the core has verified the key. */
const checkKey = ({ catalog }: Services): Finding => [
  'ok',
  `It opens every stored secret (${catalog.current.secrets.size}).`,
];

async function checkModel({ models, catalog }: Services): Promise<Finding> {
  const activeModel = models.getActiveModel(catalog.current);
  const { ok, message } = await testModel(activeModel, catalog.current.settings);
  return [ok ? 'ok' : activeModel ? 'FAIL' : 'note', message];
}

async function checkEmbeddingModel({ semanticSearch }: Services): Promise<Finding> {
  const model = await semanticSearch.testModel();
  return model
    ? ['ok', `${model.id} returns vectors of ${model.dimension} dimensions.`]
    : ['ok', 'SYNCANIX_EMBEDDING_MODEL is not set, so tools are searched by keywords alone.'];
}

async function checkFallback({ models, catalog }: Services): Promise<Finding | undefined> {
  const fallbackModel = models.getFallbackModel(catalog.current);
  if (!fallbackModel) return undefined;
  const { ok, message } = await testModel(fallbackModel, catalog.current.settings);
  return [ok ? 'ok' : 'FAIL', message];
}

async function checkOrigins({ catalog, discoveryLog }: Services): Promise<Finding> {
  const { settings } = catalog.current;
  const allowed = settings.allowedOrigins.join(', ');
  const refused = [...(await discoveryLog.listOrigins()).keys()].filter(
    (origin) => !isAllowedOrigin(settings, origin),
  );
  const sentences = [
    allowed ? `Allowed: ${allowed}.` : 'None is set, so only loopback pages can use the widget.',
    ...(refused.length ? [`Refused lately: ${refused.join(', ')}. Allow your own at /setup.`] : []),
  ];
  return [allowed && !refused.length ? 'ok' : 'note', sentences.join(' ')];
}

async function checkIdentity({ catalog, outbound }: Services): Promise<Finding> {
  const { identity } = catalog.current.settings;
  if (!identity.jwksUrl) return ['ok', 'No JWKS URL is set, so only HS256 tokens are verified.'];
  const missing = listMissingIdentitySettings(identity).join(' and ');
  if (missing)
    return [
      'FAIL',
      `The provider’s tokens are refused: ${missing} must be set with a JWKS URL. See /settings/identity.`,
    ];
  const keyCount = await createJwks(identity.jwksUrl, outbound.jwksFetch).countKeys();
  return keyCount
    ? ['ok', `The JWKS URL serves its keys (${keyCount}).`]
    : ['FAIL', 'The JWKS URL serves no keys.'];
}

/** Only client credentials are tried: a refresh token is single-use, and this database may be a copy. */
async function checkOAuth({ store, catalog, credentials }: Services): Promise<Finding | undefined> {
  const connections = [...catalog.current.connections].filter(([, { grantId }]) => grantId);
  if (!connections.length) return undefined;
  for (const [name, { type }] of connections) if (type === 'oauth2') await credentials.testConnection(name);
  const problems = [...(await listConnectionProblems(store))];
  if (!problems.length) return ['ok', `No OAuth connection needs attention (${connections.length}).`];
  // A visitor's arguments can cause a 401.
  const level = problems.every(([, { code }]) => code === 'token_rejected') ? 'note' : 'FAIL';
  return [level, problems.map(([name, { message }]) => `"${name}": ${message}`).join(' ')];
}

/** Alerts are notes: a visitor can cause each kind but `restored`, and must not be able to fail a deployment's check. */
async function reportAlerts({ store, env }: Services): Promise<void> {
  const alerts = await listAlerts(store, {
    trustedProxies: env.SYNCANIX_TRUSTED_PROXIES,
    includeDismissed: true,
  });
  // `checkOAuth` has reported the connections.
  for (const { kind, message } of alerts.filter((alert) => alert.kind !== 'connection'))
    printFinding(kind === 'untrusted_proxy' ? 'proxy' : 'alerts', ['note', message]);
  if (!alerts.length) printFinding('alerts', ['ok', 'There are none.']);
}

/** The name of the check that `error`, thrown by `openCore`, belongs to. */
function getFailedCheckName(error: unknown): string {
  if (!(error instanceof ApiError)) return 'database';
  if (error.code === 'missing_key' || error.code === 'wrong_key') return 'key';
  return error.code === 'invalid_request' ? 'setup' : 'database';
}

/** Prints a finding and returns undefined if the core can't be opened. */
async function tryOpenCore(dataDir: string): Promise<Core | undefined> {
  if (!hasDatabase(dataDir)) {
    const advice = 'Name its directory with --data, or run "syncanix serve" to make one.';
    printFinding('database', ['FAIL', `There is none in ${dataDir}. ${advice}`]);
    return undefined;
  }
  try {
    return await openCommandCore(dataDir);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    printFinding(getFailedCheckName(error), ['FAIL', message || String(code)]);
    return undefined;
  }
}

/** A check returns undefined if it does not apply. */
const CHECKS: Record<string, (services: Services) => Finding | Promise<Finding | undefined>> = {
  database: checkDatabase,
  key: checkKey,
  model: checkModel,
  fallback: checkFallback,
  origins: checkOrigins,
  identity: checkIdentity,
  oauth: checkOAuth,
  search: checkEmbeddingModel,
};

export async function runCommand(args: string[]): Promise<void> {
  await using core = await tryOpenCore(parseCommandArgs(args).dataDir);
  if (!core) return;
  const services = createServices(core, { publicUrl: getPublicUrl(core.env) });
  for (const [name, runCheck] of Object.entries(CHECKS)) {
    const finding = await Promise.try(runCheck, services).catch((error: Error): Finding => [
      'FAIL',
      error.message,
    ]);
    if (finding) printFinding(name, finding);
  }
  await reportAlerts(services);
  await services.background.drain(0);
}
