// @ts-check
// Connects the widget to a Gitea page. footer.tmpl describes the page in this script's data attributes.
import { requestConsent, requestTokens } from './oauth.js';
import { createReloader } from './reload.js';

/** @import { Syncanix } from '../../../../../../loader/package/index.ts' */
/** @import { Authorization } from './oauth.js' */

const { clientId = '', ...page } = document.getElementById('assistant')?.dataset ?? {};

/** @param {Syncanix} syncanix */
function connectUser(syncanix) {
  const reloader = 'reloadable' in page ? createReloader(syncanix) : undefined;
  /** @type {Authorization | undefined} */
  let authorization;
  let isOpenedByUser = false;

  async function requestConsentIfNeeded() {
    if (isOpenedByUser && authorization?.status === 'consent_required') await requestConsent(clientId);
  }

  // A chat that reopens after a navigation emits no event, so a user who has declined is not asked in a loop.
  syncanix.on('open', () => {
    isOpenedByUser = true;
    void requestConsentIfNeeded();
  });

  // Each call requests new tokens, so they always belong to the browser's current Gitea session.
  syncanix.setTokenProvider(async () => {
    authorization = await requestTokens(clientId);
    await requestConsentIfNeeded();
    return authorization.status === 'granted' ? authorization.idToken : null;
  });

  syncanix.setHeadersProvider(({ method, url }) => {
    if (authorization?.status !== 'granted' || !url.startsWith(`${location.origin}/api/v1/`))
      return undefined;
    if (method !== 'GET') reloader?.markStale();
    return { Authorization: `Bearer ${authorization.accessToken}` };
  });
}

(window.syncanix ||= []).push((syncanix) => {
  const { username, owner, repo, index } = page;
  // The keys are the API's parameter names, so command mode prefills its forms from them too.
  syncanix.setContext({ username, owner, repo, index: index && Number(index) });
  if (username) connectUser(syncanix);
  else syncanix.setTokenProvider(() => null);
});
