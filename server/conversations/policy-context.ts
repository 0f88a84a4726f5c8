import type { RuleInput } from '../../protocol/rules.ts';
import type { Page } from '../../protocol/wire/commands.ts';

/** The inputs of a policy decision that come from the visitor. The catalog snapshot has the owner's. */
export interface PolicyContext {
  /** The page whose abilities exist. Undefined for an MCP client. */
  page: Page | undefined;
  /** The verified claims, and the context of `page`. */
  visitor: RuleInput;
}
