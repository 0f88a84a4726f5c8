import type { JSX } from 'preact';
import { useUi } from '../context/context.ts';

/** A retry of the same request would fail with the same code. */
const NON_RETRYABLE_CODES = ['too_large', 'daily_limit'];

/** Describes the error `code`, with a Retry or Reload button if that can resolve it. */
export function ProblemNotice({ code }: { code?: string }): JSX.Element | null {
  const { chat, t, describeError, focusInput } = useUi();
  if (!code) return null;

  function retryRequest() {
    chat.retry();
    focusInput();
  }

  return (
    <p class="notice problem" role="alert">
      {/* The worker script is fetched from the server, and is retried like a dropped connection. */}
      {describeError({ code: code === 'worker_failed' ? 'offline' : code })}
      {code === 'stale_page' ? (
        <button onClick={() => location.reload()}>{t('reload')}</button>
      ) : (
        !NON_RETRYABLE_CODES.includes(code) && <button onClick={retryRequest}>{t('retry')}</button>
      )}
    </p>
  );
}
