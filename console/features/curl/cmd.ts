// Splits a Windows command in the two stages that Windows uses: cmd.exe, then the C runtime of the program.
import type { ShellCommand } from './bash.ts';
import { CurlError, type AddNote } from './notes.ts';

/** Older browsers write caret escapes inside quotes too, where cmd.exe would keep them. */
const BROWSER_ESCAPE = /\^[{%]|\^\\\^"|\^\[\^/;
/** A percent-encoded byte, as in `%C3%A9`, is not a variable. */
const VARIABLE = /(?<!\^)%(?![\dA-F]{2}(?![A-Z_]))([A-Z_]\w+)%/g;

/** Removes the caret escapes, and stops at the end of the first command. */
function unescapeCarets(command: string, addNote: AddNote): string {
  const hasBrowserEscapes = BROWSER_ESCAPE.test(command);
  let line = '';
  let isQuoted = false;
  for (let index = 0; index < command.length; index++) {
    const character = command[index]!;
    if (character === '^' && (!isQuoted || hasBrowserEscapes)) {
      if (isQuoted) addNote('repaired');
      // After a line continuation, the next character is escaped, even if it is another line break.
      index += command[index + 1] === '\n' ? 2 : 1;
      line += command[index] ?? '';
    } else if (character === '\n' || (!isQuoted && /[&|<>]/.test(character))) {
      const remainder = command.slice(index);
      if (/^&[^\s&]/.test(remainder)) throw new CurlError('unquoted', /\S+/.exec(remainder)![0]);
      if (/\bcurl(\.exe)?\s/.test(remainder)) addNote('extra-request');
      break;
    } else {
      if (character === '"') isQuoted = !isQuoted;
      line += character;
    }
  }
  return line;
}

function splitCommandLine(line: string): string[] {
  const args: string[] = [];
  let arg: string | undefined;
  let isQuoted = false;
  for (let index = 0; index < line.length;) {
    // Backslashes are special only before a quote.
    const pattern = isQuoted ? /""|(\\*)"|\\+|[^"\\]+/y : /(\\*)"|\\+|[ \t]+|[^"\\ \t]+/y;
    pattern.lastIndex = index;
    const [token, backslashes] = pattern.exec(line)!;
    index += token.length;
    if (!isQuoted && /^[ \t]/.test(token)) {
      if (arg !== undefined) args.push(arg);
      arg = undefined;
    } else if (backslashes === undefined) {
      arg = (arg ?? '') + (token === '""' ? '"' : token);
    } else {
      const isEscaped = backslashes.length % 2 === 1;
      arg = (arg ?? '') + '\\'.repeat(Math.floor(backslashes.length / 2)) + (isEscaped ? '"' : '');
      if (!isEscaped) isQuoted = !isQuoted;
    }
  }
  if (isQuoted) throw new CurlError('syntax', 'unterminated double quote');
  return arg === undefined ? args : [...args, arg];
}

/** `command` starts with the program's name. Throws a `CurlError`. */
export const splitCmdCommand = (command: string, addNote: AddNote): ShellCommand => ({
  args: splitCommandLine(unescapeCarets(command.replace(VARIABLE, '{{$1}}'), addNote)).slice(1),
});
