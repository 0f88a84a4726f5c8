// Confirmation for clients without elicitation. The model sees the link, so the link leads only to instructions: the
// user confirms in the widget, where the site has authenticated them.
import { Hono } from 'hono';
import type { Catalog } from '../../catalog/catalog.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { isAllowedOrigin } from '../http/origins.ts';
import { renderConfirmationPage, PAGE_HEADERS } from './confirmation-page.ts';

export interface ConfirmationDependencies {
  catalog: Catalog;
  publicUrl: string;
}

const MAX_LISTED_ORIGINS = 5;

/** The origins to send the user to. Empty on a loopback server that allows any local page; undefined if no page can load the widget. */
function getSiteOrigins({ catalog, publicUrl }: ConfirmationDependencies): string[] | undefined {
  const { settings } = catalog.current;
  if (settings.allowedOrigins.length) return settings.allowedOrigins.slice(0, MAX_LISTED_ORIGINS);
  return isAllowedOrigin(settings, new URL(publicUrl).origin) ? [] : undefined;
}

function listWebsiteSteps({ publicUrl }: ConfirmationDependencies, origins: string[], call: Call): string[] {
  return [
    `Tell them to sign in to ${origins.join(' or ') || 'the website'} with the same account, open the assistant there, and confirm it.`,
    `This link gives them the steps, and can’t confirm anything: ${publicUrl}/mcp/confirm/${call.id}`,
  ];
}

/** Tells the model how its user can confirm `call`, if the client's token is from a sign-in that is too old. */
export function getStepUpInstructions(dependencies: ConfirmationDependencies, call: Call): string {
  const origins = getSiteOrigins(dependencies);
  return [
    `It needs a sign-in within the last ${call.maxAuthAgeSeconds} seconds, which this client’s token does not show.`,
    ...(origins
      ? listWebsiteSteps(dependencies, origins, call)
      : ['Tell them to sign in again in this client.']),
  ].join('\n');
}

/** Tells the model how its user can confirm `call`. Only the site knows whether its widget signs users in. */
export function getConfirmationInstructions(dependencies: ConfirmationDependencies, call: Call): string {
  const origins = getSiteOrigins(dependencies);
  const fallback =
    'only an MCP client that supports elicitation can confirm it, by fetching its outcome; otherwise it expires without running.';
  if (!origins) return `This client can’t ask them, and no website is set up for confirming, so ${fallback}`;
  return [
    ...listWebsiteSteps(dependencies, origins, call),
    `If the website has no sign-in, or its assistant does not show the request, ${fallback}`,
  ].join('\n');
}

/** Serves the same page for every link, so that it does not reveal whether a call exists. */
export function createConfirmationRouter(dependencies: ConfirmationDependencies): Hono {
  return new Hono().all('/*', (context) => {
    const page = renderConfirmationPage(
      getSiteOrigins(dependencies),
      dependencies.catalog.current.settings.assistant.name,
    );
    return context.html(page, context.req.method === 'GET' || context.req.method === 'HEAD' ? 200 : 405, {
      ...PAGE_HEADERS,
      allow: 'GET, HEAD',
    });
  });
}
