import type { JSX } from 'preact';
import { findMcpIssuer } from '../../../protocol/admin/settings.ts';
import { CheckboxField, TextField } from '../../forms/fields.tsx';
import { CopyableText } from '../../ui/code-block.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import type { SettingsSectionProps } from './page.tsx';

export const McpSurfaceSettings = ({ draft: { bindField }, settings }: SettingsSectionProps): JSX.Element => (
  <>
    <Card
      title="MCP clients"
      description="A visitor’s own assistant can use your server-run tools, under the same rules and confirmations."
    >
      <CheckboxField label="Serve tools over MCP" {...bindField('mcp.enabled')} />
      <TextField
        label="Authorization server"
        hint="Where clients get their tokens. Left empty, it is the issuer under Identity."
        placeholder={settings.identity.issuer ?? 'https://auth.example.com'}
        isCode
        {...bindField('mcp.authorizationServer')}
      />
      <TextField
        label="Audience"
        hint="Only if the tokens’ aud is not the MCP address. For Microsoft Entra, it is the API’s application ID."
        isCode
        {...bindField('mcp.audience')}
      />
      {settings.mcp.enabled && !findMcpIssuer(settings) && (
        <Notice tone="warning">MCP clients can’t sign in until you set the authorization server.</Notice>
      )}
      {settings.mcp.enabled && <CopyableText noun="MCP address" text={`${settings.publicUrl}/mcp`} />}
    </Card>
    <Card title="Agents in the browser">
      <CheckboxField
        label="Offer abilities over WebMCP"
        hint="Their calls pass the same gate as the assistant’s."
        {...bindField('webMcp')}
      />
    </Card>
  </>
);
