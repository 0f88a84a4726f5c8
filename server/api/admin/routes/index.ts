import type { Route } from '../routing/define-route.ts';
import { type AlertRouteDependencies, createAlertRoutes } from './alerts.ts';
import { type AuditRouteDependencies, createAuditRoutes } from './audit.ts';
import { type CallRouteDependencies, createCallRoutes } from './calls.ts';
import { type ConnectionRouteDependencies, createConnectionRoutes } from './connections.ts';
import { type ConversationRouteDependencies, createConversationRoutes } from './conversations.ts';
import { type LiveRouteDependencies, createLiveRoutes } from './live.ts';
import { type McpOAuthRouteDependencies, createMcpOAuthRoutes } from './mcp-oauth.ts';
import { type McpServerRouteDependencies, createMcpServerRoutes } from './mcp-servers.ts';
import { type ModelRouteDependencies, createModelRoutes } from './model.ts';
import { type OpenApiRouteDependencies, createOpenApiRoutes } from './openapi.ts';
import { type SessionRouteDependencies, createSessionRoutes } from './session.ts';
import { type SettingsRouteDependencies, createSettingsRoutes } from './settings.ts';
import { type StatisticsRouteDependencies, createStatisticsRoutes } from './statistics.ts';
import { type TeamRouteDependencies, createTeamRoutes } from './team.ts';
import { type ToolTestRouteDependencies, createToolTestRoutes } from './tool-tests.ts';
import { type ToolRouteDependencies, createToolRoutes } from './tools.ts';
import {
  type DeliveryRouteDependencies,
  type WebhookRouteDependencies,
  createDeliveryRoutes,
  createWebhookRoutes,
} from './webhooks.ts';
import { createImportOptionsRoutes } from './import-options.ts';

/** In the order of docs/openapi.json. */
const ROUTE_GROUPS = [
  createSessionRoutes,
  createTeamRoutes,
  createAuditRoutes,
  createConversationRoutes,
  createStatisticsRoutes,
  createSettingsRoutes,
  createToolRoutes,
  createToolTestRoutes,
  createConnectionRoutes,
  createMcpServerRoutes,
  createMcpOAuthRoutes,
  createCallRoutes,
  createModelRoutes,
  createLiveRoutes,
  createAlertRoutes,
  createOpenApiRoutes,
  createImportOptionsRoutes,
  createWebhookRoutes,
  createDeliveryRoutes,
];

export type AdminRouteDependencies = SessionRouteDependencies &
  TeamRouteDependencies &
  AuditRouteDependencies &
  ConversationRouteDependencies &
  StatisticsRouteDependencies &
  SettingsRouteDependencies &
  ToolRouteDependencies &
  ToolTestRouteDependencies &
  ConnectionRouteDependencies &
  McpServerRouteDependencies &
  McpOAuthRouteDependencies &
  CallRouteDependencies &
  ModelRouteDependencies &
  LiveRouteDependencies &
  AlertRouteDependencies &
  OpenApiRouteDependencies &
  WebhookRouteDependencies &
  DeliveryRouteDependencies;

/** Every route of the admin API. */
export function createAdminRoutes(dependencies: AdminRouteDependencies): Route[] {
  return ROUTE_GROUPS.flatMap((createRoutes) => createRoutes(dependencies));
}
