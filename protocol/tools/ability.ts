import { z } from 'zod';
import { MAX_DESCRIPTION_LENGTH } from '../limits.ts';
import { governanceFields, PermissionSchema } from './governance.ts';

/** The owner's record of an ability. Its schema and handler, and the text that the model reads, are the page's. */
export const AbilityTool = z.strictObject({
  kind: z.literal('ability'),
  ...governanceFields,
  permission: PermissionSchema.nullable().default(null),
  description: z.string().max(MAX_DESCRIPTION_LENGTH).default(''),
  /** False if the record exists only because the owner changed a setting of a discovered ability. */
  declared: z.boolean().default(true),
  /** The page's permission when `mode` or `modeRules` was chosen. The server sets it, and ignores a weaker mode once the page raises it. */
  modePermission: PermissionSchema.optional(),
});
export type AbilityTool = z.infer<typeof AbilityTool>;
