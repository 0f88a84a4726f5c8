import type { JSX } from 'preact';
import { useDraft } from '../../forms/draft.ts';
import { SelectField } from '../../forms/fields.tsx';
import { JsonField } from '../../forms/json-field.tsx';
import { parseExactObject, parseJsonText, validateObject } from '../../forms/json-text.ts';
import { Card, Page } from '../../ui/page.tsx';
import { CallExplanation } from './call-explanation.tsx';
import { ToolExplanations } from './explanations.tsx';

const DEFAULT_VALUES = {
  who: 'guest',
  claims: '{ "sub": "42", "scope": "orders:read", "plan": "pro" }',
  context: '',
};

export function ViewAsPage(): JSX.Element {
  const { values, bindField } = useDraft(DEFAULT_VALUES, { storageKey: 'view-as', skipUnloadWarning: true });
  const isGuest = values.who === 'guest';
  const claims = parseJsonText(isGuest ? '' : values.claims, validateObject);
  const context = parseJsonText(values.context, validateObject);
  const visitor =
    claims.error || context.error
      ? undefined
      : {
          claims: isGuest ? null : parseExactObject(values.claims),
          context: parseExactObject(values.context),
        };
  return (
    <Page
      title="View as"
      description="What one visitor is offered, and why."
      backLink={['/tools/availability', 'Availability']}
      isNarrow
    >
      <Card title="The visitor">
        <SelectField
          label="Sign-in"
          options={{ guest: 'A guest', signedIn: 'Signed in' }}
          {...bindField('who')}
        />
        <div class="columns">
          {!isGuest && (
            <JsonField
              label="Claims"
              hint="The payload of their token. It needs a sub. Rules can’t read exp, iat, nbf or jti."
              rows={3}
              validate={validateObject}
              {...bindField('claims')}
            />
          )}
          <JsonField
            label="Page context"
            hint="What the page passes to setContext."
            placeholder={'{ "page": "cart" }'}
            rows={3}
            validate={validateObject}
            {...bindField('context')}
          />
        </div>
      </Card>
      <CallExplanation visitor={visitor} />
      {visitor && <ToolExplanations visitor={visitor} />}
    </Page>
  );
}
