// An optimization for the queries that every turn runs: Kysely takes longer to build and compile one than SQLite
// takes to execute it. Without the cache, `prepareQuery(build)` is equivalent to:
//   async ({ db }, ...args) => (await db.executeQuery(build(db, ...args))).rows
import type { Compilable, CompiledQuery } from 'kysely';
import { isObject } from '../../../protocol/json.ts';
import type { Database, Dialect, QuerySource } from './engine.ts';

type Scalar = string | number | null;
type Argument = Scalar | Record<string, Scalar>;
type ParameterReader = (args: Argument[]) => unknown;

const PLACEHOLDER_PREFIX = '\0slot ';

/** Replaces a scalar, or each value of a row, with a string that encodes its location among the arguments. */
function toPlaceholder(argument: Argument, index: number): Argument {
  const placeholder = PLACEHOLDER_PREFIX + index;
  if (!isObject(argument)) return placeholder;
  return Object.fromEntries(Object.keys(argument).map((key) => [key, `${placeholder} ${key}`]));
}

/** `parameter` is a placeholder, or a constant of the query. */
function createParameterReader(parameter: unknown): ParameterReader {
  if (typeof parameter !== 'string' || !parameter.startsWith(PLACEHOLDER_PREFIX)) return () => parameter;
  const [indexText, key] = parameter.slice(PLACEHOLDER_PREFIX.length).split(' ');
  const index = Number(indexText);
  return key ? (args) => (args[index] as Record<string, Scalar>)[key] : (args) => args[index];
}

/**
 * Compiles a query once for each dialect. `build` receives placeholders, so it may only pass its arguments on as
 * parameters. A row argument must have the same keys in every call.
 */
export function prepareQuery<Args extends Argument[], Row>(
  build: (db: Database, ...args: Args) => Compilable<Row>,
): (source: QuerySource, ...args: Args) => Promise<Row[]> {
  const cache = new Map<Dialect, { query: CompiledQuery<Row>; readers: ParameterReader[] }>();
  return async ({ db, dialect }, ...args) => {
    const { query, readers } = cache.getOrInsertComputed(dialect, () => {
      const compiled = build(db, ...(args.map(toPlaceholder) as Args)).compile();
      return { query: compiled, readers: compiled.parameters.map(createParameterReader) };
    });
    const parameters = readers.map((readParameter) => readParameter(args));
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  };
}
