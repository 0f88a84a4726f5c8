// Assembles the text that curl builds from `--data`, its relatives and `--url-query`.
import type { Pair } from '../../../tool-runtime/http/template/pairs.ts';
import { getOptionValues } from './options.ts';
import { encodeLikeCurl } from './pairs.ts';

/** Returns the content of a file that a command names, or undefined after adding a note. */
export type FileReader = (path: string) => string | undefined;

/** Accepts `content`, `=content`, `name=content`, `@file` and `name@file`. */
function encodeArgument(argument: string, readFile: FileReader): string | undefined {
  const [, name = '', separator, value = argument] =
    /^([^=]*)(=)(.*)$/s.exec(argument) ?? /^([^@]*)(@)(.*)$/s.exec(argument) ?? [];
  const content = separator === '@' ? readFile(value) : value;
  return content === undefined ? undefined : (name && `${name}=`) + encodeLikeCurl(content);
}

function readDataOption([name, value]: Pair, readFile: FileReader): string | undefined {
  if (name === 'data-urlencode') return encodeArgument(value, readFile);
  if (name === 'data-raw' || !value.startsWith('@')) return value;
  const content = readFile(value.slice(1));
  return name === 'data' || name === 'data-ascii' ? content?.replace(/[\r\n]/g, '') : content;
}

/** Returns undefined if the command has no data option. */
export function joinData(options: Pair[], readFile: FileReader): string | undefined {
  let data: string | undefined;
  for (const option of options.filter(([name]) => /^(data|json)/.test(name))) {
    const piece = readDataOption(option, readFile);
    const separator = data && piece !== undefined && option[0] !== 'json' ? '&' : '';
    data = (data ?? '') + separator + (piece ?? '');
  }
  return data;
}

/** A leading `+` marks an argument that is already encoded. */
export const listUrlQueries = (options: Pair[], readFile: FileReader): string[] =>
  getOptionValues(options, 'url-query').flatMap((argument) =>
    argument.startsWith('+') ? argument.slice(1) : (encodeArgument(argument, readFile) ?? []),
  );
