// Fixed limits on what a browser, a model or an owner may send. Lengths count UTF-16 code units.
export const MAX_MESSAGE_LENGTH = 16_000;
export const MAX_CONTEXT_LENGTH = 32_000;
export const MAX_ABILITIES = 128;
export const MAX_DESCRIPTION_LENGTH = 4_000;
export const MAX_SCHEMA_LENGTH = 64_000;
export const MAX_ARGS_LENGTH = 64_000;
/** The part of a result that the model, a card or a webhook gets at once. */
export const MAX_RESULT_LENGTH = 32_000;
/** The part of a result that is stored for `read-result`. */
export const MAX_STORED_RESULT_LENGTH = 1_000_000;
/** The part of a result that a browser sends, in bytes of a command's body. */
export const MAX_BROWSER_RESULT_BYTES = 400_000;
export const MAX_JSON_DEPTH = 32;
export const MAX_RULE_DEPTH = 12;
export const MAX_RULE_NODES = 500;
export const MAX_MODE_RULES = 20;
export const MAX_QUOTAS = 10;
export const MAX_QUOTA_WINDOW_MINUTES = 366 * 24 * 60;
export const MAX_PREVIEW_FIELDS = 20;
/** As JSON, of one value in a preview, and of all its fields. */
export const MAX_PREVIEW_VALUE_LENGTH = 4_000;
export const MAX_PREVIEW_LENGTH = 16_000;
export const MAX_PREVIEW_LABEL_LENGTH = 200;
/** How long a pending preview delays Confirm. */
export const PREVIEW_WAIT_MS = 3_000;
export const MAX_QUESTION_LENGTH = 1_000;
export const MAX_WAITING_CALLS = 32;
export const MAX_TIMEOUT_MS = 600_000;
export const MAX_COMMAND_BYTES = 1_000_000;
/** Limits the number of JSON values too, because a parsed value takes many times its length in memory. */
export const MAX_COMMAND_VALUES = 50_000;
export const MAX_DOCUMENT_BYTES = 32_000_000;

export const ABILITY_TIMEOUT_MS = 30_000;
export const UNDO_WINDOW_MS = 30_000;
export const HEARTBEAT_MS = 15_000;
