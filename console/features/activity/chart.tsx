import type { ComponentChildren, JSX } from 'preact';
import type { Statistics } from '../../../protocol/admin/statistics.ts';
import { NOT_STARTED_STATES, OPEN_STATES, type CallState } from '../../../protocol/calls.ts';
import { SelectField } from '../../forms/fields.tsx';
import { useResource } from '../../state/resource.ts';
import { bindQueryParam, getQueryParam } from '../../state/router.ts';
import { formatNumber } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';

type DailyStatistics = Statistics['days'][number];
type Series = [label: string, color: string, getValue: (day: DailyStatistics) => number];

const sumValues = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const createStateCounter =
  (...states: readonly CallState[]) =>
  (day: DailyStatistics) =>
    sumValues(states.map((state) => day.calls[state]));

const CALL_SERIES: Series[] = [
  ['Succeeded', '#2f9e68', createStateCounter('succeeded')],
  ['Failed', '#e5484d', createStateCounter('failed')],
  ['Unknown', '#e09b1a', createStateCounter('unknown')],
  ['Not run', '#9a9aa6', createStateCounter(...NOT_STARTED_STATES)],
  ['Open', '#7c75f0', createStateCounter(...OPEN_STATES)],
];
const TOKEN_SERIES: Series[] = [
  ['Input', '#6159ea', (day) => day.inputTokens],
  ['Output', '#38b2ce', (day) => day.outputTokens],
];

const DATE_FORMAT = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const formatDay = (day?: DailyStatistics): string | undefined => day && DATE_FORMAT.format(new Date(day.day));

function StackedBarChart({
  title,
  series,
  days,
  actions,
}: {
  title: string;
  series: Series[];
  days: DailyStatistics[];
  actions?: ComponentChildren;
}): JSX.Element {
  const getDayTotal = (day: DailyStatistics) => sumValues(series.map(([, , getValue]) => getValue(day)));
  function describeDay(day: DailyStatistics): string {
    const counts = series.flatMap(([label, , getValue]) =>
      getValue(day) ? `${label} ${formatNumber(getValue(day))}` : [],
    );
    return `${formatDay(day)}: ${counts.join(', ') || 'none'}`;
  }
  const maxDayTotal = Math.max(...days.map(getDayTotal));
  return (
    <Card title={title} actions={actions}>
      <div class="chart">
        <small>{maxDayTotal ? `Busiest day: ${formatNumber(maxDayTotal)}` : 'None in this period'}</small>
        <div
          class="bars"
          role="img"
          aria-label={days.filter(getDayTotal).map(describeDay).join('. ') || 'Empty chart'}
        >
          {days.map((day) => (
            <div title={describeDay(day)}>
              {series.map(
                ([, background, getValue]) =>
                  getValue(day) > 0 && (
                    <span style={{ background, height: `${(100 * getValue(day)) / maxDayTotal}%` }} />
                  ),
              )}
            </div>
          ))}
        </div>
        <small class="axis">
          <span>{formatDay(days[0])}</span>
          <span>{formatDay(days.at(-1))} (UTC)</span>
        </small>
      </div>
      <ul class="legend">
        {series.map(([label, background, getValue]) => (
          <li>
            <span style={{ background }} /> {label} <b>{formatNumber(sumValues(days.map(getValue)))}</b>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function ActivityCharts(): JSX.Element {
  const statistics = useResource<Statistics>(`/statistics?days=${Number(getQueryParam('days')) || 30}`, [
    'calls',
    'usage',
  ]);
  const periodSelect = (
    <SelectField
      label="Period of the charts"
      hideLabel
      options={[
        ['7', '7 days'],
        ['', '30 days'],
        ['90', '90 days'],
      ]}
      {...bindQueryParam('days')}
    />
  );
  return (
    <ResourceView resource={statistics}>
      {({ days }) => (
        <div class="charts">
          <StackedBarChart title="Calls by outcome" series={CALL_SERIES} days={days} />
          <StackedBarChart title="Model tokens" series={TOKEN_SERIES} days={days} actions={periodSelect} />
        </div>
      )}
    </ResourceView>
  );
}
