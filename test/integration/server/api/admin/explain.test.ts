import { expect, test } from 'vitest';
import type { Rule } from '../../../../../protocol/rules.ts';
import { createAbility, startAssistant } from '../../../../support/assistant.ts';
import { signToken } from '../../../../support/server.ts';
import { createVisitor, createId } from '../../../../support/visitor.ts';

test('POST /explain offers and rejects the same tools as a real token with the same payload', async () => {
  const { server, admin } = await startAssistant({ model: false });
  const rules: Record<string, Rule> = {
    signed_in: { signedIn: true },
    numeric_sub: { claim: 'sub', op: 'in', value: [42, 43] },
    text_sub: { claim: 'sub', op: 'eq', value: '42' },
    issued_at: { claim: 'iat', op: 'exists' },
    token_id: { claim: 'jti', op: 'eq', value: 'a' },
  };
  for (const [name, rule] of Object.entries(rules))
    await admin.put(`/tools/${name}`, { kind: 'ability', rule });
  const abilities = Object.keys(rules).map((name) => createAbility(name));

  const expectedByPayload: [object, string[] | 'refused'][] = [
    [{ sub: '42', iat: 1, jti: 'a' }, ['numeric_sub', 'signed_in', 'text_sub']],
    [{ sub: 42 }, ['numeric_sub', 'signed_in', 'text_sub']],
    [{ sub: 'u1' }, ['signed_in']],
    [{ sub: '42', is_anonymous: true }, []],
    [{ plan: 'pro' }, 'refused'],
    [{ sub: 1.5 }, 'refused'],
    [{ sub: '42', htm: 'POST', htu: '/' }, 'refused'],
  ];
  for (const [claims, expected] of expectedByPayload) {
    const label = JSON.stringify(claims);
    const explained = await admin.request('POST', '/explain', { claims });
    const visitor = createVisitor(server.url, { abilities, identity: await signToken(claims as never) });
    if (expected === 'refused') {
      const sent = await visitor.request('send', { id: createId(), text: 'Hello' });
      expect([explained.status, sent.status], label).toEqual([400, 401]);
      continue;
    }
    const offered: string[] = [];
    for (const name of Object.keys(rules).toSorted())
      if ((await visitor.run(name)).state !== 'denied') offered.push(name);
    expect(offered, label).toEqual(expected);
    expect(
      explained.body.items.filter(({ decision }) => decision !== 'hidden').map(({ name }) => name),
      label,
    ).toEqual(expected);
  }
});
