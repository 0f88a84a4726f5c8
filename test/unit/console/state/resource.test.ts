import { expect, test } from 'vitest';
import { createResource } from '../../../../console/state/resource.ts';

/** Starts a resource whose loads the test settles. */
function startResource() {
  const resource = createResource<string>();
  const loads: { resolve: (data: string) => void; reject: (error: Error) => void; signal: AbortSignal }[] =
    [];
  resource.start((signal) => {
    const load = { ...Promise.withResolvers<string>(), signal };
    loads.push(load);
    return load.promise;
  });
  return { resource, loads };
}

async function flushMicrotasks(): Promise<void> {
  for (let tickCount = 0; tickCount < 5; tickCount++) await Promise.resolve();
}

test('refreshes during a load do not abort it, and cause one more load', async () => {
  const { resource, loads } = startResource();
  resource.refresh();
  resource.refresh();
  expect(loads).toHaveLength(1);
  loads[0].resolve('first');
  await flushMicrotasks();
  expect(resource.data.value).toBe('first');
  expect(loads).toHaveLength(2);
});

test('a load that began before set() does not overwrite its value', async () => {
  const { resource, loads } = startResource();
  resource.set('written');
  loads[0].resolve('stale');
  await flushMicrotasks();
  expect(resource.data.value).toBe('written');
  expect(loads.map(({ signal }) => signal.aborted)).toEqual([true, false]);
});

test('a failed reload sets the error and keeps the last data', async () => {
  const { resource, loads } = startResource();
  loads[0].resolve('first');
  await flushMicrotasks();
  const reload = resource.reload();
  loads[1].reject(new Error('offline'));
  await reload;
  expect(resource.data.value).toBe('first');
  expect(resource.error.value?.message).toBe('offline');
});
