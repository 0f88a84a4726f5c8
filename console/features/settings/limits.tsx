import type { JSX } from 'preact';
import { TextField } from '../../forms/fields.tsx';
import { Card } from '../../ui/page.tsx';
import type { SettingsFormValues } from './form-values.ts';
import type { SettingsSectionProps } from './page.tsx';

type LimitField = Extract<keyof SettingsFormValues, `${'limits' | 'expiry'}.${string}`>;

const DAILY_TITLE = 'Daily budgets';
const DAILY_DESCRIPTION =
  'For all visitors together, by UTC day. One user, or one address of guests, gets a tenth at most.';

const LIMIT_GROUPS: Record<string, [field: LimitField, label: string, hint: string][]> = {
  [DAILY_TITLE]: [
    ['limits.tokensPerDay', 'Tokens a day', 'Past it, the chat goes on in command mode.'],
    ['limits.storageMegabytesPerDay', 'Megabytes stored a day', 'What visitors add to the database.'],
  ],
  'Use of the model': [
    ['limits.outputTokens', 'Tokens in a reply', 'The most that the model may write at once.'],
    ['limits.stepsPerTurn', 'Steps in a reply', 'Model requests for one message.'],
    ['limits.historyCharacters', 'Characters of history', 'Older turns are left out of a request.'],
    [
      'limits.toolCharacters',
      'Characters of tools',
      'Past it, the model gets the best matches and loads others.',
    ],
  ],
  Traffic: [
    ['limits.messagesPerVisitorMinute', 'Messages from a visitor', 'In a minute.'],
    [
      'limits.messagesPerAddressMinute',
      'Messages from an address',
      'In a minute, from its guests or from one user.',
    ],
    ['limits.requestsPerAddressMinute', 'Requests from an address', 'In a minute.'],
    ['limits.streamsPerAddress', 'Streams to an address', 'Open at once.'],
  ],
  'How long a call waits': [
    ['expiry.visitorMinutes', 'For the visitor', 'In minutes.'],
    ['expiry.staffMinutes', 'For staff', 'In minutes.'],
  ],
};

export const LimitSettings = ({ draft: { bindField } }: SettingsSectionProps): JSX.Element => (
  <>
    {Object.entries(LIMIT_GROUPS).map(([title, limits]) => (
      <Card title={title} description={title === DAILY_TITLE ? DAILY_DESCRIPTION : undefined}>
        <div class="columns compact">
          {limits.map(([field, label, hint]) => (
            <TextField label={label} hint={hint} type="number" required {...bindField(field)} />
          ))}
        </div>
      </Card>
    ))}
    <Card title="Retention">
      <TextField
        label="Days to keep conversations and the audit log"
        hint="Older ones are deleted for good. Left empty, everything is kept."
        type="number"
        {...bindField('retentionDays')}
      />
    </Card>
  </>
);
