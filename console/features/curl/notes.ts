// The differences between what curl sends and what the tool sends, and the reasons to refuse a command.
import { formatList } from '../../ui/format.ts';

/** Each takes the note's subjects, such as header or option names, as one list. */
const NOTE_TEXTS = {
  'browser-header': (names) => `Left out, because a browser adds them itself: ${names}.`,
  'combined-header': (names) => `A tool sends each header once, so repeats of ${names} are merged.`,
  'command-output': (commands) =>
    `A tool can’t run a command, so the output of ${commands} is a placeholder.`,
  'content-type': (type) => `The body is sent as ${type}, which curl would not do.`,
  'data-as-query': (method) => `A ${method} request has no body, so the data is sent in the query.`,
  'default-header': (names) => `Syncanix sends its own ${names}.`,
  'empty-body': () => 'The body holds no data, so it is left out.',
  'extra-request': () => 'This makes several requests. The tool sends only the first.',
  file: (names) => `A tool can’t read a file, so this is left out: ${names}.`,
  'guessed-placeholder': (names) =>
    `Read as a placeholder, which curl would send as written: ${names}. To keep one, choose Fixed text and enter it.`,
  'ignored-argument': (lines) => `Left out, as curl does too: ${lines}.`,
  'inline-secret': (locations) =>
    `The connection can’t hold ${locations}. It stays in the tool, masked but not encrypted.`,
  'invalid-json': () => 'The body is not valid JSON. It is sent as written.',
  'literal-braces': () => 'The JSON in the URL is sent as written. Without -g, curl would expand its braces.',
  'method-case': (method) => `The method is sent in capitals, as ${method}.`,
  'part-option': (names) => `A tool can’t send the extra headers or the encoder of the part ${names}.`,
  'percent-encoding': (names) =>
    `The percent-encoding of ${names} differs from curl’s. It decodes to the same text.`,
  'query-secret': (name) => `The connection adds ${name} at the end of the query.`,
  repaired: () => 'Quotes, dashes, spaces or line breaks that a shell would misread were corrected.',
  'reserved-header': (names) => `Left out, because Syncanix controls them: ${names}.`,
  'restricted-parameter': (names) =>
    `To protect the surrounding query, ${names} must be one word or number. Between quotes, it can be any text without that quote or a backslash.`,
  scheme: () => 'The URL has no scheme. The tool uses https, where curl would use http.',
  'unsupported-option': (names) => `A tool has no equivalent of ${names}.`,
  'url-normalized': () =>
    'The URL is normalized: special characters are percent-encoded, and empty pairs removed.',
  'visitor-session': (names) => `Left out, because the visitor’s browser sends the request: ${names}.`,
} satisfies Record<string, (subjects: string) => string>;

export type NoteCode = keyof typeof NOTE_TEXTS;

export interface CurlNote {
  code: NoteCode;
  subjects: string[];
}

export type AddNote = (code: NoteCode, subject?: string) => void;

/** Collects one note for each code. */
export function createNoteList(initialNotes: CurlNote[] = []): { notes: CurlNote[]; addNote: AddNote } {
  const notes = structuredClone(initialNotes);
  function addNote(code: NoteCode, subject?: string): void {
    let note = notes.find((existingNote) => existingNote.code === code);
    if (!note) notes.push((note = { code, subjects: [] }));
    if (subject && !note.subjects.includes(subject)) note.subjects.push(subject);
  }
  return { notes, addNote };
}

/** Most commands have these notes. */
export const isRoutineNote = ({ code }: CurlNote): boolean =>
  code === 'default-header' || code === 'guessed-placeholder';

export const describeNote = ({ code, subjects }: CurlNote): string =>
  NOTE_TEXTS[code](formatList(subjects, Infinity));

const REFUSAL_TEXTS = {
  'body-with-get': (method) =>
    `A tool can’t send a body with ${method}. Write -X POST if the API accepts that, or remove the body.`,
  'conflicting-options': (names) => `curl rejects ${names} together. Remove one.`,
  host: () => 'The URL needs a real http or https host. Put one in place of any variable.',
  'invalid-request': (reason) => `A tool can’t send this request: ${reason}.`,
  method: (method) => `A tool can’t use the method ${method}.`,
  'missing-value': (option) => `${option} has no value. Paste the whole command.`,
  multipart: () => 'The multipart body has a part that is nested, unnamed or cut short.',
  'no-command': () => 'Expected a command that starts with curl.',
  'no-url': () => 'The command has no URL.',
  syntax: (reason) => `The command is incomplete (${reason}). Paste all of it.`,
  'template-tag': (tag) => `A tool reads double braces as a parameter, so it can’t send ${tag}.`,
  unquoted: (text) => `A shell would split the command at ${text}. Put that argument in quotes.`,
} satisfies Record<string, (subject: string) => string>;

export type RefusalCode = keyof typeof REFUSAL_TEXTS;

/** A command that can't become a tool. */
export class CurlError extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, subject = '') {
    super(REFUSAL_TEXTS[code](subject));
    this.code = code;
  }
}
