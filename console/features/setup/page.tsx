import './setup.css';
import { Check } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import type { Alert } from '../../../protocol/admin/alerts.ts';
import type { List } from '../../../protocol/admin/lists.ts';
import type { SeenOrigin } from '../../../protocol/admin/live.ts';
import type { SettingsView } from '../../../protocol/admin/settings.ts';
import type { ToolList } from '../../../protocol/admin/tools.ts';
import { settingsResource } from '../../state/global-resources.ts';
import { useResource } from '../../state/resource.ts';
import { CopyableText } from '../../ui/code-block.tsx';
import { formatCount, formatList } from '../../ui/format.ts';
import { ALERT_TITLES } from '../../ui/labels.ts';
import { Notice } from '../../ui/notice.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { ResourceView } from '../../ui/resource-view.tsx';
import { ABILITY_EXAMPLE } from '../tools/abilities.tsx';
import { ToolSourceLinks } from '../tools/capabilities.tsx';
import { RefusedOrigins, useSeenOrigins } from './origins.tsx';

const SetupStep = ({
  isDone,
  ...cardProps
}: {
  isDone: boolean;
  title: string;
  description: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}): JSX.Element => (
  <li>
    <span class={isDone ? 'mark done' : 'mark'} role="img" aria-label={isDone ? 'Done' : 'To do'}>
      {isDone && <Check />}
    </span>
    <Card {...cardProps} />
  </li>
);

function SetupSteps({
  settings,
  seenOrigins,
}: {
  settings: SettingsView;
  seenOrigins: SeenOrigin[];
}): JSX.Element {
  const toolCount =
    useResource<ToolList>('/tools?limit=1&brief=true', ['catalog', 'sightings']).data.value?.total ?? 0;
  const allowedOrigins = seenOrigins.filter((entry) => entry.allowed);
  const connectedOrigins = allowedOrigins.flatMap(({ origin, accepted }) => (accepted ? origin : []));
  const model = settings.environmentModel ?? settings.model.name;
  return (
    <ol class="steps">
      <SetupStep
        isDone={connectedOrigins.length > 0}
        title="Add the script tag"
        description="Paste it into every page that should have the assistant."
      >
        <CopyableText
          noun="script tag"
          text={`<script src="${settings.publicUrl}/widget.js" async></script>`}
        />
      </SetupStep>
      <SetupStep
        isDone={connectedOrigins.length > 0}
        title="Open the assistant on your site"
        description="It connects when the chat is first opened. This page notices by itself."
      >
        <div class="stack" role="status">
          {connectedOrigins.length ? (
            <Notice tone="good">
              <b>The widget has connected</b> from {formatList(connectedOrigins)}.
            </Notice>
          ) : (
            <p class="waiting">
              {allowedOrigins[0]
                ? `${allowedOrigins[0].origin} is allowed now. Reload the page there, and open the chat.`
                : 'Waiting for the widget…'}
            </p>
          )}
          <RefusedOrigins seenOrigins={seenOrigins} />
        </div>
      </SetupStep>
      <SetupStep
        isDone={toolCount > 0}
        title="Give it something to do"
        description={
          toolCount
            ? `It has ${formatCount(toolCount, 'tool')}. Choose which are on, and which need a confirmation.`
            : 'Let it call your systems, or a function of your page.'
        }
        actions={
          toolCount > 0 && (
            <a class="button primary" href="/tools">
              Govern the tools
            </a>
          )
        }
      >
        <div class="row">
          <ToolSourceLinks />
        </div>
        <details>
          <summary>Or register an ability in your page</summary>
          <CopyableText noun="example" text={ABILITY_EXAMPLE} />
        </details>
      </SetupStep>
      <SetupStep
        isDone={!!model}
        title="Choose a model"
        description={
          model
            ? `It uses ${model}.`
            : 'Optional. Without one, visitors pick a tool by name and fill in a form.'
        }
        actions={
          <a class="button" href="/settings/model">
            Model settings
          </a>
        }
      />
    </ol>
  );
}

/** Remains after the banner is dismissed, since the installation is still misconfigured. */
function ProxyNotice(): JSX.Element | null {
  const alerts = useResource<List<Alert>>('/alerts?includeDismissed=true', ['alerts']).data.value?.items;
  const alert = alerts?.find(({ kind }) => kind === 'untrusted_proxy');
  if (!alert) return null;
  return (
    <Notice tone="warning">
      <b>{ALERT_TITLES[alert.kind]}.</b> {alert.message}
    </Notice>
  );
}

export function SetupPage(): JSX.Element {
  const origins = useSeenOrigins();
  return (
    <Page title="Setup" description="From here to an assistant on your site." isNarrow>
      <ProxyNotice />
      <ResourceView resource={settingsResource}>
        {(settings) => (
          <ResourceView resource={origins}>
            {({ items }) => <SetupSteps settings={settings} seenOrigins={items} />}
          </ResourceView>
        )}
      </ResourceView>
    </Page>
  );
}
