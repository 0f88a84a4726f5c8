import { CirclePause, OctagonX, WifiOff } from 'lucide-preact';
import type { JSX } from 'preact';
import { backlogResource, saveSettings, settingsResource } from '../state/global-resources.ts';
import { isConnected } from '../state/live-updates.ts';
import { Button } from '../ui/button.tsx';

export function StatusBanners(): JSX.Element {
  // An approver can't read the settings, so the backlog also reports `killSwitch` and `paused`.
  const switches = settingsResource.data.value ?? backlogResource.data.value;
  const isOwner = !!settingsResource.data.value;
  return (
    <div class="banners" role="status">
      {switches?.killSwitch && (
        <p class="banner danger">
          <OctagonX />
          <span>
            <b>The kill switch is on.</b> No page ability runs. Their requests in Approvals are held, and
            return when it is off.
          </span>
          {isOwner && <Button onClick={() => saveSettings({ killSwitch: false })}>Turn off</Button>}
        </p>
      )}
      {switches?.paused && (
        <p class="banner warning">
          <CirclePause />
          <span>
            <b>All tools are paused.</b> The assistant can talk, but not act. Requests in Approvals are held,
            and return when tools resume.
          </span>
          {isOwner && <Button onClick={() => saveSettings({ paused: false })}>Resume</Button>}
        </p>
      )}
      {!isConnected.value && (
        <p class="banner">
          <WifiOff />
          <span>
            <b>Reconnecting…</b> What you see may be out of date.
          </span>
        </p>
      )}
    </div>
  );
}
