/** In `errorOutput`, selects the whole error if no other path matches it, as when it is plain text. */
export const WHOLE_ERROR_PATH = '$body';

/** Where common frameworks and RFC 9457 put an error's message. */
const MESSAGE_PATHS = [
  'message',
  'title',
  'detail',
  'detail[].loc',
  'detail[].msg',
  'error',
  'error.code',
  'error.message',
  'error_description',
  'errors',
  'errors[].message',
  'errors[].title',
  'errors[].detail',
  'errors[].field',
];

/** The `errorOutput` of a new tool. If `output` hides nothing, an error of another shape is not hidden either. */
export const getDefaultErrorOutput = (output: readonly string[]): string[] =>
  output.length ? [...MESSAGE_PATHS] : [...MESSAGE_PATHS, WHOLE_ERROR_PATH];
