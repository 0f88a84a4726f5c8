import type { JSX } from 'preact';
import { TextField } from '../../forms/fields.tsx';
import { Card } from '../../ui/page.tsx';
import type { SettingsSectionProps } from './page.tsx';

export const AssistantSettings = ({ draft: { bindField } }: SettingsSectionProps): JSX.Element => (
  <>
    <Card title="What visitors see">
      <TextField
        label="Name"
        hint="At the top of the chat."
        placeholder="Assistant"
        {...bindField('assistant.name')}
      />
      <TextField
        label="Greeting"
        hint="Opens each new conversation."
        rows={2}
        {...bindField('assistant.greeting')}
      />
      <TextField
        label="Suggested prompts"
        hint="One a line, and at most eight."
        rows={3}
        {...bindField('assistant.suggestions')}
      />
    </Card>
    <Card title="What the model is told">
      <TextField
        label="Instructions"
        hint="Its job and its tone. A model can be talked out of these, so put what must hold in the tools’ rules."
        rows={6}
        {...bindField('assistant.instructions')}
      />
    </Card>
  </>
);
