import { html } from 'hono/html';
import type { Session } from '../sessions/sessions.ts';
import { ACCOUNTS, type Account } from '../store/accounts.ts';
import { renderForm, type View } from './layout.ts';

const renderAccount = (session: Session, account: Account) =>
  html`<section class="sheet">
    <h2>${account.name}</h2>
    <p class="muted">${account.description}</p>
    ${
      session.account === account
        ? renderForm(session, '/sign-out', html`<button>Sign out</button>`)
        : renderForm(
            session,
            '/sign-in',
            html`<button class="primary" name="account" value="${account.id}">
              Sign in as ${account.name}
            </button>`,
          )
    }
  </section>`;

export const renderAccountPage = (session: Session): View => ({
  title: 'Account',
  content: html`<h1>${session.account ? `Signed in as ${session.account.name}` : 'Sign in'}</h1>
    <p class="muted">
      The demo accounts have no passwords. The assistant offers each of them different tools.
    </p>
    ${ACCOUNTS.map((account) => renderAccount(session, account))}`,
});
