// Formats RFC 3339 dates and Unix times for a reader. Anything else is left to be shown verbatim.

export interface ReaderLocale {
  /** A valid BCP 47 tag. The default is the runtime's. */
  locale?: string;
  /** An IANA name. The default is the runtime's. */
  timeZone?: string;
}

/** Returns undefined unless `value` is a valid date. `format` is the schema's keyword. */
export type FormatDate = (value: string | number, format: unknown) => string | undefined;

/** Years before 1000 are placeholders, such as Go's zero time. */
const DATE_TIME = /^([1-9]\d{3}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:\d\d)?)?$/i;

const DATE_FIELDS = { year: 'numeric', month: 'short', day: 'numeric' } as const;
const TIME_FIELDS = { hour: 'numeric', minute: '2-digit' } as const;

/** `Date` rolls February 30 over into March. */
const isCalendarDay = (day: string) => new Date(day).getUTCDate() === Number(day.slice(-2));

export function createDateFormatter({ locale, timeZone }: ReaderLocale): FormatDate {
  // Creating a format costs about a hundred times as much as using one.
  const formats = new Map<string, Intl.DateTimeFormat>();

  function formatInstant(date: Date, hasTime: boolean, hasOffset: boolean): string | undefined {
    if (Number.isNaN(date.getTime())) return undefined;
    const options: Intl.DateTimeFormatOptions = {
      ...DATE_FIELDS,
      ...(hasTime && TIME_FIELDS),
      ...(date.getUTCSeconds() > 0 && { second: '2-digit' }),
      // A value without an offset is parsed and formatted in UTC, so that no zone shifts it.
      ...(hasOffset ? { timeZone, timeZoneName: 'short' } : { timeZone: 'UTC' }),
    };
    const key = JSON.stringify(options);
    if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale, options));
    return formats.get(key)!.format(date);
  }

  return (value, format) => {
    if (typeof value === 'number')
      return format === 'unix-time' ? formatInstant(new Date(value * 1_000), true, true) : undefined;
    const [, day, time, offset] = DATE_TIME.exec(value) ?? [];
    if (!day || !isCalendarDay(day)) return undefined;
    const date = new Date(`${day}T${time ?? '00:00'}${offset?.toUpperCase() ?? 'Z'}`);
    return formatInstant(date, !!time, !!offset);
  };
}
