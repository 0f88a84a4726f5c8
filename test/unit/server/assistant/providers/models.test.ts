import { afterEach, describe, expect, test, vi } from 'vitest';
import type { JsonObject } from '../../../../../protocol/json.ts';
import { CircuitBreaker, COOL_DOWN_MS } from '../../../../../server/assistant/providers/circuit-breaker.ts';
import { createModelRegistry } from '../../../../../server/assistant/providers/models.ts';
import { createDraft } from '../../../../../server/catalog/draft.ts';
import { putSettingSecret } from '../../../../../server/catalog/secrets/setting-secrets.ts';
import { copySnapshot } from '../../../../../server/catalog/snapshot.ts';
import { patchSettings } from '../../../../../server/features/settings/patch-settings.ts';
import { readEnvironment, type EnvironmentVariables } from '../../../../../server/platform/environment.ts';
import { createVault } from '../../../../../server/platform/secrets/vault.ts';

const vault = createVault('a-key-of-sufficient-length');
const guardedFetch = vi.fn<typeof fetch>();
const GATEWAY_URL = 'https://gateway.example.com/v1';
const OTHER_URL = 'https://other.example.com/v1';
const GATEWAY = {
  SYNCANIX_MODEL: 'openai:first',
  SYNCANIX_MODEL_URL: GATEWAY_URL,
  OPENAI_API_KEY: 'gateway-key',
  ANTHROPIC_API_KEY: 'anthropic-key',
};

const createRegistry = (variables: EnvironmentVariables) =>
  createModelRegistry({ env: readEnvironment(variables), vault, fetch: guardedFetch });

function createSettingsDraft(patch: JsonObject = {}) {
  const draft = createDraft(copySnapshot());
  patchSettings(draft, patch);
  return draft;
}

function getFallbackDestination(variables: EnvironmentVariables, draft = createSettingsDraft()) {
  const { baseURL, apiKey } = createRegistry(variables).getFallbackModel(draft.current)!.config;
  return [baseURL, apiKey];
}

describe.each(['SYNCANIX_FALLBACK_MODEL', 'SYNCANIX_EMBEDDING_MODEL'])('%s', (variable) => {
  test.each([
    ['openai:second', '', '', [GATEWAY_URL, 'gateway-key']],
    ['openai:second', OTHER_URL, '', [OTHER_URL, undefined]],
    ['openai:second', '', 'own-key', [undefined, 'own-key']],
    ['google:second', '', '', [undefined, undefined]],
    ['compatible:second', OTHER_URL, 'own-key', [OTHER_URL, 'own-key']],
  ])('%s with the URL %j and the key %j gets no other host’s key', (id, url, key, expected) => {
    const registry = createRegistry({
      ...GATEWAY,
      [variable]: id,
      [`${variable}_URL`]: url,
      [`${variable}_KEY`]: key,
    });
    const { config } = (registry.getEmbeddingModel() ?? registry.getFallbackModel(copySnapshot()))!;
    expect([config.baseURL, config.apiKey]).toEqual(expected);
  });

  test('a compatible model needs a URL', () => {
    expect(() => createRegistry({ ...GATEWAY, [variable]: 'compatible:second' })).toThrow(
      `${variable}_URL: Required`,
    );
  });
});

test.each([
  [GATEWAY, { name: 'anthropic:second' }, [undefined, 'anthropic-key']],
  [GATEWAY, { name: 'openai:second' }, [undefined, undefined]],
  [{ ...GATEWAY, SYNCANIX_MODEL_URL: '' }, { name: 'openai:second' }, [undefined, 'gateway-key']],
  [
    { ...GATEWAY, SYNCANIX_MODEL_KEY: 'model-key', SYNCANIX_FALLBACK_MODEL_KEY: 'fallback-key' },
    { name: 'compatible:second', url: OTHER_URL },
    [OTHER_URL, undefined],
  ],
])(
  'a fallback from the console gets a variable’s key only at that key’s host (%#)',
  (variables, fallbackModel, expected) => {
    expect(getFallbackDestination(variables, createSettingsDraft({ fallbackModel }))).toEqual(expected);
  },
);

test('a fallback URL from the console goes through the outbound guard', () => {
  const draft = createSettingsDraft({ fallbackModel: { name: 'compatible:second', url: OTHER_URL } });
  expect(createRegistry(GATEWAY).getFallbackModel(draft.current)?.config.fetch).toBe(guardedFetch);
});

test('a stored fallback key is used only for the destination that it was entered for', () => {
  const createVariables = (url: string) => ({
    ...GATEWAY,
    SYNCANIX_FALLBACK_MODEL: 'compatible:second',
    SYNCANIX_FALLBACK_MODEL_URL: url,
  });
  const draft = createSettingsDraft({ fallbackModel: { name: 'compatible:second', url: OTHER_URL } });
  const storeKey = (variables: EnvironmentVariables) =>
    putSettingSecret({ env: readEnvironment(variables), vault }, draft, 'fallbackModelKey', 'stored-key');

  storeKey(GATEWAY);
  expect(getFallbackDestination(GATEWAY, draft)).toEqual([OTHER_URL, 'stored-key']);
  expect(getFallbackDestination(createVariables(GATEWAY_URL), draft)).toEqual([GATEWAY_URL, undefined]);

  storeKey(createVariables(GATEWAY_URL));
  expect(getFallbackDestination(createVariables(GATEWAY_URL), draft)).toEqual([GATEWAY_URL, 'stored-key']);
  expect(getFallbackDestination(createVariables(OTHER_URL), draft)).toEqual([OTHER_URL, undefined]);
  expect(getFallbackDestination(GATEWAY, draft)).toEqual([OTHER_URL, undefined]);

  storeKey(GATEWAY);
  patchSettings(draft, { fallbackModel: { url: GATEWAY_URL } });
  expect(getFallbackDestination(GATEWAY, draft)).toEqual([GATEWAY_URL, undefined]);
});

const SERVICE_OUTAGE = { requester: 'b', isServiceWide: true, retryAfterMs: 0 };

test('a fallback is unused without a primary model', () => {
  expect(
    createRegistry({ SYNCANIX_FALLBACK_MODEL: 'openai:second' }).selectModel(copySnapshot(), 'a'),
  ).toBeUndefined();
});

test('a cool-down outlasts an unrelated change of settings, but not a change of model', () => {
  const registry = createRegistry({ SYNCANIX_FALLBACK_MODEL: 'openai:second' });
  const selectModel = (patch: JsonObject) => registry.selectModel(createSettingsDraft(patch).current, 'a')!;
  const model = { name: 'openai:first' };
  selectModel({ model }).pair!.breaker.recordOutage(SERVICE_OUTAGE, false);
  expect(selectModel({ model, paused: true }).id).toBe('openai:second');
  expect(selectModel({ model: { name: 'openai:third' } }).id).toBe('openai:third');
});

describe('CircuitBreaker', () => {
  afterEach(() => vi.useRealTimers());

  test.each([
    [0, COOL_DOWN_MS],
    [90_000, 90_000],
    [86_400_000, 300_000],
  ])('with a Retry-After of %i ms, it admits one probe after %i ms', (retryAfterMs, coolDownMs) => {
    vi.useFakeTimers();
    const breaker = new CircuitBreaker();
    expect(breaker.recordStart()).toBe(false);
    expect([
      breaker.recordOutage({ ...SERVICE_OUTAGE, retryAfterMs }, false),
      breaker.recordOutage(SERVICE_OUTAGE, false),
    ]).toEqual([true, false]);
    vi.advanceTimersByTime(coolDownMs - 1);
    expect(breaker.isOpenFor('a')).toBe(true);
    vi.advanceTimersByTime(1);
    expect([
      breaker.isOpenForAll,
      breaker.recordStart(),
      breaker.isOpenForAll,
      breaker.recordStart(),
    ]).toEqual([false, true, true, false]);
    breaker.recordSuccess(true);
    expect(breaker.isOpenForAll).toBe(false);
  });

  test('a failure that a prompt can cause opens it for all only after three requesters in a row', () => {
    const breaker = new CircuitBreaker();
    function recordFailures(...requesters: string[]): void {
      for (const requester of requesters)
        breaker.recordOutage({ requester, isServiceWide: false, retryAfterMs: 0 }, false);
    }
    recordFailures('a', 'a', 'a', 'b');
    breaker.recordSuccess(false);
    recordFailures('c', 'd');
    expect(['a', 'd', 'e'].map((requester) => breaker.isOpenFor(requester))).toEqual([true, true, false]);
    recordFailures('e');
    expect(breaker.isOpenForAll).toBe(true);
  });

  test('a probe that fails for its own requester ends the cool-down of the others', () => {
    vi.useFakeTimers();
    const breaker = new CircuitBreaker();
    breaker.recordOutage(SERVICE_OUTAGE, false);
    vi.advanceTimersByTime(COOL_DOWN_MS);
    breaker.recordOutage({ requester: 'a', isServiceWide: false, retryAfterMs: 0 }, breaker.recordStart());
    expect([breaker.isOpenFor('a'), breaker.isOpenFor('b')]).toEqual([true, false]);
  });
});
