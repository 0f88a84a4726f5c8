import type { Context } from 'hono';
import type { z } from 'zod';
import type { NodeEnv } from '../../../platform/http/requests.ts';

/** The authenticated sender of an admin request. */
export interface Actor {
  /** Recorded in the audit log. */
  name: string;
  role: 'owner' | 'approver' | 'anyone';
}

type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

interface RouteDefinition<
  Path extends string,
  Query extends z.ZodType,
  Body extends z.ZodType,
  Reply extends z.ZodType,
> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Relative to `/api`. */
  path: Path;
  summary: string;
  /** The minimum role. Defaults to `owner`. */
  role?: 'approver' | 'anyone';
  query?: Query;
  body?: Body;
  /** The body schema for docs/openapi.json, if the handler validates the body itself. */
  documentedBody?: z.ZodType;
  /** Omitted if the handler returns a `Response`, or nothing. */
  reply?: Reply;
  /** The media types of a `Response` that the handler returns, for docs/openapi.json. */
  produces?: string[];
  /** Overrides the default size limit of the body. */
  maxBytes?: number;
  handle(input: {
    params: Record<ParamNames<Path>, string>;
    query: z.output<Query>;
    body: z.output<Body>;
    /** The unparsed body, since parsing `body` rounds numbers beyond double precision. */
    rawBody: string;
    actor: Actor;
    context: Context<NodeEnv>;
  }): z.output<Reply> | Response | Promise<z.output<Reply> | Response>;
}

export type Route = RouteDefinition<string, z.ZodType, z.ZodType, z.ZodType>;

/** Declares an admin route, and infers its handler's types. The router serves it, and docs/openapi.json describes it. */
export function defineRoute<
  Path extends string,
  Query extends z.ZodType,
  Body extends z.ZodType,
  Reply extends z.ZodType,
>(definition: RouteDefinition<Path, Query, Body, Reply>): Route {
  return definition as unknown as Route;
}
