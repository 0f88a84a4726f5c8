import { expect, test } from 'vitest';
import {
  getPromptSize,
  hasPlanChanged,
  planSelection,
} from '../../../../../console/features/openapi/selection-plan.ts';
import type { ImportResult, OperationPreview } from '../../../../../protocol/admin/openapi.ts';

const createOperation = (name: string, status = 'added', promptLength = 100) =>
  ({ operation: `GET /${name}`, name, status, promptLength }) as OperationPreview;

const DRY_RUN = {
  removed: ['gone'],
  switchedOff: ['edited'],
  kept: ['edited'],
  operations: [
    createOperation('fresh'),
    createOperation('edited', 'changed'),
    createOperation('same', 'unchanged'),
  ],
} as ImportResult;

test('an unselected operation is not added, and its existing tool is deleted instead of changed', () => {
  const wholePlan = planSelection(DRY_RUN, new Set(['GET /fresh', 'GET /edited', 'GET /same']));
  const emptyPlan = planSelection(DRY_RUN, new Set());
  expect(wholePlan).toEqual({
    added: ['fresh'],
    changed: ['edited'],
    removed: ['gone'],
    switchedOff: ['edited'],
    kept: ['edited'],
  });
  expect(emptyPlan).toEqual({
    added: [],
    changed: [],
    removed: ['gone', 'edited', 'same'],
    switchedOff: [],
    kept: [],
  });
  expect(hasPlanChanged(wholePlan, emptyPlan)).toBe(true);
  expect(hasPlanChanged(emptyPlan, { ...emptyPlan, removed: emptyPlan.removed.toReversed() })).toBe(false);
});

test('the prompt size exceeds a limit only above it, and a tool that is never offered does not count', () => {
  const cost = { maxLength: 700, maxToolCount: 3, baseLength: 500, baseToolCount: 1 };
  const getSize = (...lengths: number[]) =>
    getPromptSize(
      cost,
      lengths.map((length) => createOperation('a', 'added', length)),
    );
  expect(getSize(100, 100, 0)).toEqual({ length: 700, toolCount: 3 });
  expect(getSize(100, 101).exceededLimit).toBe('length');
  expect(getSize(1, 1, 1).exceededLimit).toBe('count');
});
