import { signal } from '@preact/signals';
import type { JSX } from 'preact';

const RELATIVE_FORMAT = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const ABSOLUTE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const REFRESH_INTERVAL_MS = 30_000;

let timer: number | undefined;
/** Changes every `REFRESH_INTERVAL_MS` while a relative time is rendered. */
const clockTick = signal(0, {
  watched() {
    timer = window.setInterval(() => clockTick.value++, REFRESH_INTERVAL_MS);
  },
  unwatched: () => clearInterval(timer),
});

function formatRelativeTime(time: Date): string {
  // oxlint-disable-next-line typescript/no-meaningless-void-operator -- The read subscribes the rendering component.
  void clockTick.value;
  const minutes = Math.round((time.getTime() - Date.now()) / 60_000);
  if (!minutes) return 'just now';
  if (Math.abs(minutes) < 60) return RELATIVE_FORMAT.format(minutes, 'minute');
  const hours = Math.round(minutes / 60);
  return Math.abs(hours) < 48
    ? RELATIVE_FORMAT.format(hours, 'hour')
    : RELATIVE_FORMAT.format(Math.round(hours / 24), 'day');
}

/** Shows the ISO 8601 time `value` relative to now, unless `isAbsolute`. */
export function Timestamp({ value, isAbsolute }: { value: string; isAbsolute?: boolean }): JSX.Element {
  const time = new Date(value);
  return (
    <time dateTime={value} title={isAbsolute ? undefined : ABSOLUTE_FORMAT.format(time)}>
      {isAbsolute ? ABSOLUTE_FORMAT.format(time) : formatRelativeTime(time)}
    </time>
  );
}
