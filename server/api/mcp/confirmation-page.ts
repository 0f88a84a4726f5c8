import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#dcdee4, #383b45) }
body { margin: 0; padding: 8vh 16px; font: 16px/1.5 system-ui, sans-serif; background: light-dark(#f5f6f8, #121317) }
main { max-width: 30rem; margin: auto; padding: 24px; border: 1px solid var(--line); border-radius: 14px;
  background: light-dark(#fff, #1c1e24); overflow-wrap: anywhere }
h1 { margin: 4px 0 8px; font-size: 1.3rem; line-height: 1.3 }
p { margin: 8px 0 0 }
ol { margin: 16px 0; padding-inline-start: 24px }
li { margin: 6px 0 }
a { color: light-dark(#4f46e5, #a5b4fc); font-weight: 600 }
small, footer { color: light-dark(#5b6070, #a6abba); font-size: 0.875rem }
footer { padding-top: 16px; border-top: 1px solid var(--line) }
`;
const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');

export const PAGE_HEADERS = {
  'content-security-policy': `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; frame-ancestors 'none'`,
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-robots-tag': 'noindex',
};

const FALLBACK_ADVICE =
  'Use an AI application that can ask you for confirmation itself, or contact the site’s owner.';

function renderSteps(origins: string[]) {
  const links = origins.map(
    (origin, index) => html`${index ? ' or ' : ''}<a href="${origin}">${new URL(origin).host}</a>`,
  );
  return html`<h1>Confirm on the website</h1>
    <p>When your AI application needs your confirmation, nothing runs until you give it.</p>
    <ol>
      <li>Go to ${links.length ? links : 'the website'}.</li>
      <li>Sign in with the account that your AI application uses.</li>
      <li>Open the assistant, check the request, and choose Confirm or Cancel.</li>
    </ol>
    <footer>
      If no request appears, it has expired or been answered, or the assistant does not know you by that
      account. If you can’t sign in there, you can’t confirm there. ${FALLBACK_ADVICE}
    </footer>`;
}

const renderUnavailable = () =>
  html`<h1>This request can’t be confirmed on a website</h1>
    <p>No website is set up for confirming, so the request will expire without running.</p>
    <p>${FALLBACK_ADVICE}</p>`;

/** `origins` is undefined if no page can load the widget. */
export const renderConfirmationPage = (
  origins: string[] | undefined,
  assistantName: string,
): ReturnType<typeof html> =>
  html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>Confirm an action</title>
      ${raw(`<style>${STYLE}</style>`)}
      <main>
        <small>${assistantName || 'Assistant'}</small>
        ${origins ? renderSteps(origins) : renderUnavailable()}
      </main>
    </html>`;
