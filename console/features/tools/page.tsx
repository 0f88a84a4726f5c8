import './tools.css';
import type { FunctionComponent, JSX } from 'preact';
import { saveSettings, settingsResource } from '../../state/global-resources.ts';
import { Page } from '../../ui/page.tsx';
import { Switch } from '../../ui/switch.tsx';

const TABS = {
  '/tools': 'Capabilities',
  '/tools/availability': 'Availability',
  '/tools/abilities': 'Abilities',
};

const EMERGENCY_SWITCHES = [
  {
    setting: 'killSwitch',
    label: 'Kill switch',
    description: 'Stops page abilities. Their approvals are held, and open confirmations end.',
    tone: 'danger',
  },
  {
    setting: 'paused',
    label: 'Pause all tools',
    description: 'Stops every tool. Approvals are held, and open confirmations end.',
    tone: 'warning',
  },
] as const;

/** Shown on all three tabs, so that they are quick to reach in an incident. */
function EmergencySwitches(): JSX.Element {
  const settings = settingsResource.data.value;
  return (
    <div class="emergency-switches">
      {settings &&
        EMERGENCY_SWITCHES.map(({ setting, label, description, tone }) => (
          <label class="emergency-switch">
            <span class="title-stack">
              <b>{label}</b>
              <small>{description}</small>
            </span>
            <Switch
              label={label}
              tone={tone}
              checked={settings[setting]}
              onChange={(isChecked) => saveSettings({ [setting]: isChecked })}
            />
          </label>
        ))}
    </div>
  );
}

interface ToolsPageProps {
  section: FunctionComponent;
  notice?: JSX.Element;
}

export const ToolsPage = ({ section: Section, notice }: ToolsPageProps): JSX.Element => (
  <Page
    title="Tools"
    description="What the assistant may do, for whom, and who has to agree."
    actions={<EmergencySwitches />}
    tabs={TABS}
  >
    {notice}
    <Section />
  </Page>
);
