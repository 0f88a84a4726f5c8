// The keys here and in the en-*.ts files are public API: sites use them to override texts.
import type callTexts from './en-calls.ts';
import type historyTexts from './en-history.ts';
import type itemTexts from './en-items.ts';
import type replyTexts from './en-replies.ts';

const en = {
  title: 'Assistant',
  label_ai: 'AI assistant',
  label_commands: 'Command mode: no AI is in use',
  connecting: 'Connecting…',
  greeting: 'Hello! How can I help?',
  greeting_commands: 'Say what you want to do, and I’ll find the command.',
  message: 'Message',
  placeholder: 'Message, or / for commands',
  send: 'Send',
  stop: 'Stop',
  retry: 'Try again',
  reload: 'Reload',
  close: 'Close assistant',
  new: 'New conversation',
  conversation: 'Conversation',
  history: 'Earlier conversations',
  back: 'Back',
  loading: 'Loading…',
  load_failed: 'This could not be loaded.',
  commands_show: 'Show all commands',
  error: 'Something went wrong.',
  error_offline: 'No connection. Reconnecting…',
  error_rate_limited: 'Too many messages. Wait a moment.',
  error_too_large: 'That is too long. Shorten it.',
  error_invalid_token: 'Your sign-in has expired. Sign in again.',
  error_stale_page: 'Your sign-in has changed since this page was loaded.',
  error_restored:
    'The assistant was restored from a backup, so this may already have been done. Check before you ask again.',
  error_identity_unavailable: 'Your sign-in could not be checked. Trying again…',
  error_daily_limit: 'This chat has reached its limit for today.',
  error_origin_refused: 'The assistant is not set up for this site.',
};

export type TextKey =
  | keyof typeof en
  | keyof typeof callTexts
  | keyof typeof historyTexts
  | keyof typeof itemTexts
  | keyof typeof replyTexts;
export type Texts = Record<TextKey, string>;
export default en;
