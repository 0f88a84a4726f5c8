// Display names that several features share.
import type { AlertKind } from '../../protocol/admin/alerts.ts';
import type { Role } from '../../protocol/admin/team.ts';
import type { Mode, ToolKind } from '../../protocol/policy.ts';

export const MODE_LABELS: Record<Mode, string> = {
  auto: 'Automatic',
  visitor: 'Visitor confirms',
  staff: 'Staff approve',
  never: 'Never',
};

export const KIND_LABELS: Record<ToolKind, string> = { ability: 'Ability', http: 'HTTP', mcp: 'MCP' };

export const ROLE_LABELS: Record<Role, string> = { approver: 'Approver', owner: 'Owner' };

export const ALERT_TITLES: Record<AlertKind, string> = {
  restored: 'Restored from a backup',
  token_budget: 'Daily token limit',
  token_share: 'A visitor’s token limit',
  storage_budget: 'Daily storage limit',
  model_fallback: 'Fallback model used',
  untrusted_proxy: 'Untrusted proxy',
  embedding_model: 'Embedding model',
  mcp_tools: 'MCP tools changed',
  mcp_check: 'MCP server not checked',
  connection: 'Connection',
};
