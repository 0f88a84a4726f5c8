import type { ExceededQuota } from '../../protocol/admin/quotas.ts';
import type { ResolvedTool } from '../tools/resolved-tool.ts';
import type { Call } from './calls/call.ts';

/**
 * The quotas of one conversation transaction. For a tool with quotas, each method locks the tool's totals until the
 * commit, or throws a `TransactionDeferral`. For any other tool it makes no query.
 */
export interface ConversationQuotas {
  /** Returns the strictest quota that a call of the tool with `argsJson` would exceed now. */
  findExceeded(
    tool: Pick<ResolvedTool, 'name' | 'inputSchema'>,
    argsJson: string,
  ): Promise<ExceededQuota | undefined>;
  /** Counts a call that is starting. */
  chargeCall(call: Call): Promise<void>;
  /** Reverts `chargeCall`. */
  refundCall(call: Call): Promise<void>;
  /** Waits for the locks that deferred an earlier attempt. It must run before any usage counter is locked. */
  acquireContendedLocks(): Promise<void>;
}
