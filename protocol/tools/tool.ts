import { z } from 'zod';
import { AbilityTool } from './ability.ts';
import { HttpTool } from './http.ts';
import { McpTool } from './mcp.ts';

export const Tool = z.discriminatedUnion('kind', [AbilityTool, HttpTool, McpTool]);
export type Tool = z.infer<typeof Tool>;
export type ToolInput = z.input<typeof Tool>;
export type RemoteTool = HttpTool | McpTool;
