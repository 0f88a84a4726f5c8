// Finds the command in pasted text, and undoes what web pages and editors do to it.
import { splitBashCommand, type ShellCommand } from './bash.ts';
import { splitCmdCommand } from './cmd.ts';
import { CurlError, type AddNote } from './notes.ts';

const CURL_WORD = /^(?!\s*#).*?(?<![\w`-])(?=curl(?:\.exe)?\s)/m;
/** A line before curl that the command can depend on. */
const PRELUDE_LINE = /^[ \t]*(?:\$ )?(?=(?:export )?\w+=|(?:echo|cat|printf) )/m;
const WINDOWS_PROMPT = /^[A-Z]:\\[^>\n]*>\s*curl/m;

/** Text that is data to bash: an escape, a quoted string, or everything from the first heredoc's body on. */
const QUOTED_TEXT =
  /\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|(?<!<)<<-?\s*['"]?\w.*|\\\S|\\\n|(?<=\s)#[^\n]*/s;

/** Each pattern applies only outside `QUOTED_TEXT`, and must have no capturing group. */
const REPAIRS: [pattern: RegExp, repair: (match: string) => string][] = [
  [/‘.*?’(?=\s|$)/, (match) => `'${match.slice(1, -1).replace(/[“”]/g, '"').replaceAll("'", `'\\''`)}'`],
  [/“.*?”(?=\s+(?:[-–—\\]|http)|\s*$)/, (match) => `"${match.slice(1, -1).replace(/[“”"]/g, '\\"')}"`],
  [/\u00a0/, () => ' '],
  [/(?<=\s)[–—]-?[A-Za-z]+/, (match) => match.replace(/^.-?/, match.length > 2 ? '--' : '-')],
  // A continuation with trailing spaces, in PowerShell's style, or whose line break was lost.
  [/(?<=\s)(?:\\[ \t]+\n|`[ \t]*\n|\\[ \t]+(?=[-'"]))/, () => '\\\n'],
  // The prompt of a continuation line.
  [/(?<=\\\n)> /, () => ''],
  // An option on a line of its own, with no continuation before it.
  [/\n\s*(?=--?[A-Za-z])/, () => ' '],
];

function replaceUnquoted(text: string, pattern: RegExp, replace: (match: string) => string): string {
  const tokenPattern = new RegExp(`(${pattern.source})|${QUOTED_TEXT.source}`, 'gs');
  return text.replace(tokenPattern, (token, match?: string) => (match ? replace(match) : token));
}

/** Whether `command` has an unquoted caret escape, or an argument that starts as a browser's escaped JSON does. */
const isCmdCommand = (command: string): boolean =>
  replaceUnquoted(command, /\^["\n]|(?<=\s)"(?:\^\{|\^\[\^|[{[]+""\w)/, () => '') !== command;

/** Returns the arguments of the first curl command in `pastedText`. Throws a `CurlError`. */
export function splitPastedText(pastedText: string, addNote: AddNote): ShellCommand {
  const text = pastedText.replace(/\r\n?/g, '\n').replace(/\n\s*```\s*$/, '');
  const curlMatch = CURL_WORD.exec(text);
  if (!curlMatch) throw new CurlError('no-command');
  const curlIndex = curlMatch.index + curlMatch[0].length;
  const command = text.slice(curlIndex);
  if (WINDOWS_PROMPT.test(text) || isCmdCommand(command)) return splitCmdCommand(command, addNote);

  const prelude = PRELUDE_LINE.exec(text.slice(0, curlIndex));
  const script = (prelude ? text.slice(prelude.index + prelude[0].length) : command).replace(/\s\\\s*$/, '');
  const unprompted = replaceUnquoted(script, /(?<=\n)\$ /, () => '');
  const repaired = REPAIRS.reduce((current, repair) => replaceUnquoted(current, ...repair), unprompted);
  if (repaired !== unprompted) addNote('repaired');
  // To bash, an unquoted `<id>` is a redirection.
  return splitBashCommand(
    replaceUnquoted(repaired, /(?<!<)<[A-Za-z_](?:[\w -]*\w)?>/, (match) => `'${match}'`),
    addNote,
  );
}
