// Evaluates the words of a curl command in a bash script. Nothing is executed.
import { forEachChild, parse, type Command, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { CurlError, type AddNote } from './notes.ts';
import { toPlaceholder } from './placeholders.ts';

export interface ShellCommand {
  /** Without the program's name. A variable with no known value is `{{NAME}}`. */
  args: string[];
  /** Absent unless the pasted text includes it. */
  stdin?: string;
}

interface Scope {
  variables: Map<string, string>;
  addNote: AddNote;
}

/** Every node under `root`, in source order. */
function listNodes(root: SyntaxNode): SyntaxNode[] {
  const nodes = [root];
  forEachChild(root, (child) => nodes.push(...listNodes(child)));
  return nodes;
}

const isCurlCommand = (node: SyntaxNode): node is Command =>
  node.type === 'Command' && /^curl(\.exe)?$/.test(node.name?.value ?? '');

function evaluatePart(part: WordPart, scope: Scope): string {
  switch (part.type) {
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map((child) => evaluatePart(child, scope)).join('');
    case 'SimpleExpansion':
    case 'ParameterExpansion': {
      const name = part.type === 'SimpleExpansion' ? part.text.slice(1) : part.parameter;
      const isModified = part.type === 'ParameterExpansion' && part.text !== `\${${name}}`;
      return (isModified ? undefined : scope.variables.get(name)) ?? toPlaceholder(name);
    }
    case 'CommandExpansion':
    case 'ArithmeticExpansion': {
      const statements = part.type === 'CommandExpansion' ? (part.script?.commands ?? []) : [];
      const output = statements.length === 1 ? readOutput(statements[0]!.command, scope) : undefined;
      if (output !== undefined) return output.replace(/\n+$/, '');
      // Only the program and its subcommands, since its arguments can include a secret.
      const program = /[a-z][a-z-]*( [a-z][a-z-]*(?=[\s)`])){0,2}/i.exec(part.text)?.[0] ?? 'expression';
      scope.addNote('command-output', program);
      return toPlaceholder(program);
    }
    case 'BraceExpansion':
      if (/["']/.test(part.text)) throw new CurlError('unquoted', part.text);
      return part.parts?.map((child) => evaluatePart(child, scope)).join('') ?? part.text;
    default:
      return 'value' in part ? part.value : part.text;
  }
}

const evaluateWord = (word: Word, scope: Scope): string =>
  word.parts?.map((part) => evaluatePart(part, scope)).join('') ?? word.value;

const evaluateArguments = ({ args }: Command, scope: Scope): string[] =>
  args.map((arg) => (arg.type === 'Word' ? evaluateWord(arg, scope) : arg.text));

/** The heredoc or here-string of `command`. */
function readInput({ redirects }: Command, scope: Scope): string | undefined {
  const redirect = redirects.findLast(({ type }) => type !== 'Redirect');
  if (redirect?.type === 'HereString') return redirect.target && `${evaluateWord(redirect.target, scope)}\n`;
  if (redirect?.type !== 'HereDoc') return undefined;
  const { body, delimiter, operator } = redirect;
  const unescapeText = (text: string) => text.replace(/\\\n|\\([$`\\])/g, '$1');
  const text = delimiter?.quoted
    ? body.text
    : (body.parts
        ?.map((part) => (part.type === 'Literal' ? unescapeText(part.text) : evaluatePart(part, scope)))
        .join('') ?? unescapeText(body.text));
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}

/** The output of a plain `echo`, `printf %s` or `cat` of a heredoc. */
function readOutput(node: SyntaxNode, scope: Scope): string | undefined {
  if (node.type !== 'Command') return undefined;
  const program = node.name?.value;
  if (program === 'cat') return node.args.length ? undefined : readInput(node, scope);
  if (program !== 'echo' && program !== 'printf') return undefined;
  const [first = '', ...rest] = evaluateArguments(node, scope);
  if (program === 'printf') return first === '%s' ? rest.join('') : undefined;
  if (first === '-n') return rest.join(' ');
  return first.startsWith('-') ? undefined : `${[first, ...rest].join(' ')}\n`;
}

/** Throws a `CurlError`. Text after the command, such as its sample output, may be invalid. */
export function splitBashCommand(source: string, addNote: AddNote): ShellCommand {
  const script = parse(source);
  const nodes = listNodes(script);
  const [command, ...otherCommands] = nodes.filter(isCurlCommand);
  const error = script.errors?.find(({ pos }) => !command || pos <= command.end);
  if (error) throw new CurlError('syntax', error.message);
  if (!command) throw new CurlError('no-command');
  if (otherCommands.length) addNote('extra-request');
  const [separatedText] = /^[&;(][^\s&]\S*|^\s*&[^\s&>]\S*/.exec(source.slice(command.end)) ?? [];
  if (separatedText) throw new CurlError('unquoted', separatedText.trim());

  const scope: Scope = { variables: new Map(), addNote };
  // An assignment in the command's own prefix does not apply to its words.
  for (const node of nodes)
    if (node.type === 'Assignment' && node.end <= command.pos && node.value.type === 'Word')
      scope.variables.set(node.name, evaluateWord(node.value, scope));

  const producer = nodes
    .flatMap((node) =>
      node.type === 'Pipeline' ? (node.commands[node.commands.indexOf(command) - 1] ?? []) : [],
    )
    .at(0);
  return {
    args: evaluateArguments(command, scope),
    stdin: readInput(command, scope) ?? (producer && readOutput(producer, scope)),
  };
}
