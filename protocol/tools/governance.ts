import { z } from 'zod';
import { MODES, PERMISSIONS } from '../policy.ts';
import { argumentPolicyFields } from './argument-policy.ts';
import { RuleSchema } from './rule.ts';

export const PermissionSchema = z.enum(PERMISSIONS);
export const JsonObjectSchema = z.record(z.string(), z.unknown());

/** The fields that a tool of any kind has. */
export const governanceFields = {
  title: z.string().max(200).default(''),
  enabled: z.boolean().default(true),
  permission: PermissionSchema.default('write'),
  mode: z.enum(MODES).nullable().default(null),
  rule: RuleSchema.nullable().default(null),
  ...argumentPolicyFields,
  /** Whether the tool is in every model request, even if the catalog exceeds `limits.toolCharacters`. */
  pinned: z.boolean().optional(),
};
