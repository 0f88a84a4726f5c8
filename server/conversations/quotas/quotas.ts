import type { Quota } from '../../../protocol/policy.ts';
import { coalesceCalls } from '../../platform/coalesce.ts';
import { TransactionDeferral } from '../../platform/deferral.ts';
import { parsePolicyArguments } from '../calls/call-mode.ts';
import type { ConversationQuotas } from '../conversation-quotas.ts';
import type { ConversationTransaction } from '../transaction.ts';
import { findExceededQuota, type QuotaUsage } from './amounts.ts';
import { backfillTool, getToolVersion, type BackfillDependencies } from './backfill.ts';
import { addCharges, readTotal, removeCharges } from './charge-store.ts';
import { buildCharges, getMeasure, getSubject } from './charges.ts';
import { deleteExpiredCharges } from './expiry.ts';
import { lockTools, tryLockTool } from './tool-locks.ts';
import { getWindowMs, getWindowStart } from './windows.ts';

/** Counts the calls of tools that have quotas, across conversations and servers. */
export interface Quotas {
  /** Returns a factory for all the attempts of one `Conversations.update`. */
  createSession(): (conversation: ConversationTransaction) => ConversationQuotas;
  /** Backfills the tools that have changed, and deletes the charges that have left every window. */
  maintainCharges(): Promise<void>;
}

/** The approximate size of a charge and of the buckets that it may create, without their amounts. */
const CHARGE_BYTES = 1_000;
/** A charge, and the buckets of its subject and of all visitors. */
const ROWS_PER_CHARGE = 9;

export function createQuotas(dependencies: BackfillDependencies): Quotas {
  const { store, catalog } = dependencies;
  const backfillByTool = new Map<string, () => Promise<void>>();

  function runBackfill(toolName: string): Promise<void> {
    return backfillByTool.getOrInsertComputed(toolName, () =>
      coalesceCalls(() => backfillTool(dependencies, toolName)),
    )();
  }

  /** @param requestedTools The tools whose lock this or an earlier attempt has requested. */
  function bindConversation(
    conversation: ConversationTransaction,
    requestedTools: Set<string>,
  ): ConversationQuotas {
    const { tx, cost } = conversation;
    const lockedTools = new Set<string>();

    /** Returns the tool's quotas, after locking the tool if it has any. */
    async function lockQuotas(toolName: string): Promise<Quota[]> {
      const snapshot = await conversation.getSnapshot();
      const quotas = snapshot.tools.get(toolName)?.quotas ?? [];
      if (!quotas.length || lockedTools.has(toolName)) return quotas;
      requestedTools.add(toolName);
      const version = getToolVersion(snapshot, toolName);
      const row = await tryLockTool(tx, toolName);
      // If the lock was only contended, the backfill finds nothing to do.
      if (row?.backfilled_version !== version) throw new TransactionDeferral(() => runBackfill(toolName));
      lockedTools.add(toolName);
      return quotas;
    }

    return {
      async acquireContendedLocks() {
        if (!requestedTools.size) return;
        await conversation.getSnapshot();
        await lockTools(tx, [...requestedTools]);
      },

      async findExceeded({ name: toolName, inputSchema }, argsJson) {
        const quotas = await lockQuotas(toolName);
        if (!quotas.length) return undefined;
        const usages: QuotaUsage[] = [];
        for (const quota of quotas) {
          const subject =
            quota.scope === 'user' ? getSubject(conversation.userId, conversation.requester) : null;
          const meter = { tool: toolName, measure: getMeasure(quota), subject };
          const windowStart = getWindowStart(getWindowMs(quota), conversation.now);
          usages.push({ quota, used: await readTotal(tx.db, meter, windowStart) });
        }
        cost.addProcessedBytes(argsJson.length + quotas.length * CHARGE_BYTES);
        return findExceededQuota(usages, parsePolicyArguments(argsJson, inputSchema));
      },

      async chargeCall(call) {
        const quotas = await lockQuotas(call.toolName);
        if (!quotas.length) return;
        const charges = buildCharges(quotas, call, conversation.requester);
        await addCharges(tx.db, charges);
        for (const { amount } of charges) cost.recordInsert(CHARGE_BYTES + ROWS_PER_CHARGE * amount.length);
      },

      async refundCall({ id, toolName }) {
        const quotas = await lockQuotas(toolName);
        if (quotas.length) await removeCharges(tx.db, [id]);
      },
    };
  }

  return {
    createSession() {
      const requestedTools = new Set<string>();
      return (conversation) => bindConversation(conversation, requestedTools);
    },

    async maintainCharges() {
      for (const [toolName, { quotas }] of catalog.current.tools)
        if (quotas?.length) await runBackfill(toolName);
      await deleteExpiredCharges(store);
    },
  };
}
