import type { JSX } from 'preact';
import { describeCall } from '../../../protocol/display/describe-call.ts';
import type { ToolView } from '../../../protocol/admin/tools.ts';
import { encodePath } from '../../api/paths.ts';
import type { Draft } from '../../forms/draft.ts';
import { TextField } from '../../forms/fields.tsx';
import { Card } from '../../ui/page.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText, FieldList } from '../../ui/value-view.tsx';
import type { ToolFormValues } from './form-values.ts';
import { toFunctionName } from './from-curl.ts';

export function AboutCard({
  draft: { values, bindField, setValues },
  tool,
}: {
  draft: Draft<ToolFormValues>;
  tool?: ToolView;
}): JSX.Element {
  // A new tool's name is derived from its title until the owner edits the name.
  const setTitle = (title: string) =>
    setValues({
      title,
      ...(!tool && values.name === toFunctionName(values.title) && { name: toFunctionName(title) }),
    });

  if (tool?.kind === 'ability')
    return (
      <Card
        title="About"
        description="Its title, description and arguments come from the page that registers it."
      >
        <TextField
          label="Note"
          hint="For your team. The model does not read it."
          rows={2}
          {...bindField('description')}
        />
        {tool.seen ? (
          <>
            <p>
              Last seen <Timestamp value={tool.seen.at} /> on <ExactText text={tool.seen.url} />
            </p>
            <FieldList
              fields={
                describeCall({
                  args: {
                    description: tool.seen.description,
                    permission: tool.seen.permission,
                    alwaysAsks: tool.seen.confirm,
                  },
                }).argumentFields
              }
            />
          </>
        ) : (
          <i>No page has registered it yet.</i>
        )}
      </Card>
    );

  return (
    <Card title="About">
      <div class="columns">
        <TextField label="Title" hint="What visitors see." {...bindField('title')} onChange={setTitle} />
        <TextField
          label="Function name"
          hint={tool ? 'It can’t be changed.' : 'Lowercase letters, digits and underscores.'}
          isCode
          required
          disabled={!!tool}
          {...bindField('name')}
        />
      </div>
      {tool?.kind === 'mcp' ? (
        <p>
          <ExactText text={tool.description} />
          {tool.source && (
            <small>
              From the MCP server <a href={encodePath`/mcp-servers/${tool.source}`}>{tool.source}</a>.
            </small>
          )}
        </p>
      ) : (
        <TextField
          label="Description"
          hint="The model reads this to decide when to use the tool."
          rows={2}
          required
          {...bindField('description')}
        />
      )}
    </Card>
  );
}
