import { createContext, Script } from 'node:vm';
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../../protocol/json.ts';
import { ApiError } from '../../platform/errors.ts';

/** A schema and the arguments to check against it, as JSON text. */
export interface SchemaCheck {
  schemaText: string;
  argsText: string;
}

/** Why the arguments are rejected, or null if they are valid. */
export type CheckResult = { code: 'invalid_args' | 'invalid_schema' | 'slow_schema'; message: string } | null;

export const CHECK_TIMEOUT_MS = 1_000;

export const TOO_COSTLY = {
  code: 'slow_schema',
  message:
    'Checking the arguments against the tool’s schema takes too much time or memory. Simplify its patterns and references.',
} as const;

/** Longer arguments are checked only up to their first error: the error count can be schema size times argument size. */
const MAX_ALL_ERRORS_LENGTH = 4_000;
/** Without the keywords in COSTLY_KEYWORD, the work is at most the schema's length times that of the arguments. */
const MAX_TRIVIAL_WORK = 500_000;

/** Tries the `u` flag first, because existing schemas use both Unicode and legacy pattern syntax. */
function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}

const AJV_OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  ownProperties: true,
  inlineRefs: false,
  multipleOfPrecision: 8,
  logger: false,
  formats: fullFormats,
  code: { optimize: false, regExp: Object.assign(compilePattern, { code: 'regExp' }) },
};

/** A compiled validator takes about 50 times the size of its schema. */
const validatorCache = new LRUCache<string, ValidateFunction>({
  maxSize: 600_000,
  sizeCalculation: (_, key) => key.length + 250,
});

const shouldReportAllErrors = ({ argsText }: SchemaCheck): boolean =>
  argsText.length <= MAX_ALL_ERRORS_LENGTH;
const getCacheKey = (check: SchemaCheck): string => `${shouldReportAllErrors(check)} ${check.schemaText}`;

function compileSchema(check: SchemaCheck): ValidateFunction {
  const schema = JSON.parse(check.schemaText) as JsonObject;
  const options = { ...AJV_OPTIONS, allErrors: shouldReportAllErrors(check) };
  // One instance per schema, so that a page's `$id` can't affect another page. Without `loadSchema`, no `$ref` is fetched.
  const ajv = /draft-0/.test(String(schema.$schema)) ? new Ajv(options) : new Ajv2020(options);
  // With `$async` the result would be a promise, which is truthy and so counts as valid.
  return ajv.compile({ ...schema, $async: false });
}

const sandbox = createContext({});
const runScript = new Script('work()');

const COSTLY_KEYWORD = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;

/** Whether the check is guaranteed to be fast, and so needs no timeout. */
export const isTrivialCheck = (check: SchemaCheck): boolean =>
  check.schemaText.length * check.argsText.length <= MAX_TRIVIAL_WORK &&
  !COSTLY_KEYWORD.test(check.schemaText) &&
  validatorCache.has(getCacheKey(check));

/** The vm module is used for its timeout alone, which can interrupt even a regular expression. */
function runWithTimeout(work: () => void, timeoutMs: number | undefined): void {
  if (timeoutMs === undefined) return work();
  sandbox.work = work;
  try {
    runScript.runInContext(sandbox, { timeout: timeoutMs });
  } finally {
    sandbox.work = undefined;
  }
}

function getErrorDetail({ keyword, params }: ErrorObject): unknown {
  if (keyword === 'enum') return params.allowedValues;
  return keyword === 'const' ? params.allowedValue : params.additionalProperty;
}

function describeError(error: ErrorObject): string {
  const { instancePath, message } = error;
  const detail = getErrorDetail(error);
  const path = instancePath.slice(1, 500).replaceAll('/', '.') || 'The arguments';
  return `${path} ${message?.slice(0, 500)}${detail === undefined ? '' : `: ${JSON.stringify(detail).slice(0, 500)}`}`;
}

/** Returns the compile error of an owner's schema, or undefined. It has no timeout, so don't pass a page's schema. */
export function findSchemaProblem(schema: JsonObject): string | undefined {
  const check = { schemaText: JSON.stringify(schema), argsText: '' };
  try {
    if (!validatorCache.has(getCacheKey(check))) validatorCache.set(getCacheKey(check), compileSchema(check));
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Compiles the schema and checks the arguments. Returns TOO_COSTLY if the two together exceed `timeoutMs`. */
export function evaluateCheck(check: SchemaCheck, timeoutMs?: number): CheckResult {
  const key = getCacheKey(check);
  let validate = validatorCache.get(key);
  let errorMessages: string[] | undefined;
  try {
    runWithTimeout(() => {
      validate ??= compileSchema(check);
      if (!validate(JSON.parse(check.argsText)))
        errorMessages = validate.errors?.slice(0, 5).map(describeError) ?? [];
    }, timeoutMs);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TOO_COSTLY;
    return { code: 'invalid_schema', message: `The tool’s schema can’t be used: ${message.slice(0, 500)}` };
  } finally {
    // Outside the timeout, which could leave the cache half updated. The errors would keep the arguments in memory.
    if (validate) validatorCache.set(key, Object.assign(validate, { errors: null }));
  }
  return errorMessages ? { code: 'invalid_args', message: `${errorMessages.join('; ')}.` } : null;
}

export function assertValid(result: CheckResult): void {
  if (result) throw new ApiError(400, result.code, result.message);
}

/** For an owner's schema, outside any transaction. Throws an ApiError that names the invalid arguments. */
export function assertMatchesSchema(schema: JsonObject, args: unknown): void {
  const check = { schemaText: JSON.stringify(schema), argsText: JSON.stringify(args) };
  assertValid(evaluateCheck(check, CHECK_TIMEOUT_MS));
}
