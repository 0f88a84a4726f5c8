import { isExactObject } from '../../../protocol/exact-json.ts';
import { isDeeperThan, type JsonObject } from '../../../protocol/json.ts';
import { MAX_ARGS_LENGTH, MAX_JSON_DEPTH } from '../../../protocol/limits.ts';
import { createInvalidArgsError } from '../../conversations/ledger/arguments.ts';
import { parseModelJson } from '../../tools/validation/model-json.ts';

/** The ways in which models write a call that has no arguments. */
const NO_ARGUMENTS = /^(null|""|\[\s*\])?$/;

/** Parses the model's raw `input` without rounding numbers. The message of a thrown ApiError is sent to the model. */
export function parseArguments(input: string): JsonObject {
  if (input.length > MAX_ARGS_LENGTH)
    throw createInvalidArgsError(`The arguments are longer than ${MAX_ARGS_LENGTH} characters.`);
  const value = NO_ARGUMENTS.test(input.trim()) ? {} : parseModelJson(input);
  if (value === undefined) throw createInvalidArgsError('The arguments are not valid JSON.');
  // Some models encode the object twice.
  const args = typeof value === 'string' ? parseModelJson(value) : value;
  if (!isExactObject(args)) throw createInvalidArgsError('The arguments must be a JSON object.');
  if (isDeeperThan(args, MAX_JSON_DEPTH))
    throw createInvalidArgsError(`The arguments are nested more than ${MAX_JSON_DEPTH} deep.`);
  return args;
}
