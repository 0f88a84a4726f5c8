import type { JSX } from 'preact';
import { formatCount, formatList } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';

interface ToolAccess {
  rule: unknown;
  inherited?: { rule?: unknown };
  connection?: string | null;
}

/** Whether `tool` uses a connection and has no availability rule, so that every visitor can use the credential. */
export const hasUnrestrictedCredential = (tool: ToolAccess): boolean =>
  !!tool.connection && !tool.rule && !tool.inherited?.rule;

export function UnrestrictedCredentialWarning({ tools }: { tools: ToolAccess[] }): JSX.Element | null {
  const unrestrictedTools = tools.filter(hasUnrestrictedCredential);
  const connectionNames = [...new Set(unrestrictedTools.map(({ connection }) => `“${connection}”`))];
  if (!unrestrictedTools.length) return null;
  const isSingular = unrestrictedTools.length === 1;
  return (
    <Notice tone="warning">
      <b>
        Every visitor will be able to use{' '}
        {connectionNames.length === 1 ? 'that credential' : 'those credentials'}.
      </b>{' '}
      {tools.length === 1 ? 'This tool' : formatCount(unrestrictedTools.length, 'tool')}{' '}
      {isSingular ? 'uses' : 'use'} the {connectionNames.length === 1 ? 'connection' : 'connections'}{' '}
      {formatList(connectionNames)} and {isSingular ? 'has' : 'have'} no availability rule.
    </Notice>
  );
}
