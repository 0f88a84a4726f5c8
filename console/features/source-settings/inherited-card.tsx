import type { JSX } from 'preact';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { encodePath } from '../../api/paths.ts';
import { DescriptionList } from '../../ui/description-list.tsx';
import { Card } from '../../ui/page.tsx';
import { describeRule } from '../availability/describe-rule.ts';

function formatEntries(map: Record<string, unknown> | null | undefined): JSX.Element[] | undefined {
  const entries = Object.entries(map ?? {});
  if (!entries.length) return undefined;
  return entries.map(([name, value]) => (
    <div key={name}>
      <code>
        {name}: {String(value)}
      </code>
    </div>
  ));
}

/** What `tool` gets from its import or MCP server. */
export function InheritedCard({ tool: { kind, inherited } }: { tool: ToolView }): JSX.Element | null {
  if (!inherited) return null;
  const { source, rule, headers, boundArguments, similarArguments } = inherited;
  const items = {
    'Offered to': rule && describeRule(rule),
    'Bound arguments': formatEntries(boundArguments),
    'Similar, but not bound': similarArguments.length > 0 && <code>{similarArguments.join(', ')}</code>,
    Headers: formatEntries(headers),
  };
  if (!Object.values(items).some(Boolean)) return null;
  return (
    <Card title={`Inherited from ${source}`} description="These apply beside the tool’s own settings.">
      <DescriptionList items={items} />
      <a href={kind === 'mcp' ? encodePath`/mcp-servers/${source}` : '/openapi'}>
        Change them for all of its tools
      </a>
    </Card>
  );
}
