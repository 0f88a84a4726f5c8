import type { PageInfo, Resolution, Visitor, WorkerRpc } from '../contract.ts';
import { findDraft, updateDrafts, type TabDraft } from './drafts.ts';
import { resolveVisitor, type ResolutionStep } from './resolve-visitor.ts';
import { openRecordStore } from './record-store.ts';
import type { VisitorRecord } from './visitor-record.ts';

export interface VisitorStoreDependencies {
  /** Called once, when this worker binds to the visitor of `record`. */
  onBound(record: VisitorRecord): void;
  /** Tells the other tabs which visitor is stored. */
  announceVisitor(visitorKey: string): void;
  /** Resolves to whether the server has acknowledged the sign-out. */
  revokeToken(token: string): Promise<boolean>;
  /** Called when the last pending sign-out is acknowledged. */
  onRevoked(): void;
}

/** Binds this worker to one visitor for its lifetime, and reads and writes that visitor's record. */
export interface VisitorStore {
  identify: WorkerRpc['identify'];
  /** Resolves once this worker is bound. */
  getToken(): Promise<string>;
  /** Whether this worker's last resolution found the visitor that has `visitorKey`. */
  isCurrent(visitorKey: string): boolean;
  /** Merges the result of `getFields` into the record, unless another visitor has replaced it. Never rejects. */
  update(getFields: (record: VisitorRecord) => Partial<VisitorRecord>): Promise<void>;
  saveDraft(text: string): Promise<void>;
}

const getVisitorKey = ({ token, user, subject }: Visitor) => JSON.stringify([token, user, subject]);

export function createVisitorStore(
  { server, tab }: PageInfo,
  dependencies: VisitorStoreDependencies,
  lifetimeSignal: AbortSignal,
): VisitorStore {
  const updateRecord = openRecordStore(server, lifetimeSignal);
  const tokensInRevocation = new Set<string>();
  const tokenBinding = Promise.withResolvers<string>();
  let isBound = false;
  let lastVisitorKey: string | undefined;
  let initialDraft: TabDraft | undefined;

  /** `token` stays in the record until the server has revoked it, so a sign-out survives a closed page and an outage. */
  async function revokeToken(token: string) {
    if (tokensInRevocation.has(token)) return;
    tokensInRevocation.add(token);
    if (await dependencies.revokeToken(token)) {
      let remainingTokens: string[] | undefined;
      await updateRecord((record) => {
        remainingTokens = record?.revokedTokens?.filter((otherToken) => otherToken !== token);
        return record && { ...record, revokedTokens: remainingTokens };
      });
      if (!remainingTokens?.length) dependencies.onRevoked();
    }
    tokensInRevocation.delete(token);
  }

  const identifyVisitor: WorkerRpc['identify'] = async (identity, lastVisitor, boundToken) => {
    let previousRecord: VisitorRecord | undefined;
    let step!: ResolutionStep;
    await updateRecord((record) => {
      previousRecord = record ?? lastVisitor;
      step = resolveVisitor(previousRecord, identity);
      return step.visitor;
    });
    const { status, visitor: record } = step;
    const { draft: _draft, tabDrafts: _tabDrafts, pendingResults: _pendingResults, ...visitor } = record;
    const resolution: Resolution = {
      status,
      visitor,
      isReplacement: !!previousRecord && previousRecord.token !== visitor.token,
    };

    const visitorKey = getVisitorKey(visitor);
    if (visitorKey !== lastVisitorKey) dependencies.announceVisitor(visitorKey);
    lastVisitorKey = visitorKey;
    // Not awaited, because it retries for as long as the server is unreachable. It never rejects.
    for (const token of visitor.revokedTokens ?? []) void revokeToken(token);

    const canBind = boundToken ? boundToken === visitor.token && status !== 'stale' : status === 'resolved';
    if (canBind && !isBound) {
      isBound = true;
      initialDraft = findDraft(record, tab);
      resolution.binding = { draft: initialDraft?.text ?? '' };
      tokenBinding.resolve(visitor.token);
      dependencies.onBound(record);
    }
    return resolution;
  };

  const updateFields: VisitorStore['update'] = async (getFields) => {
    const token = await tokenBinding.promise;
    await updateRecord((record) => (record?.token === token ? { ...record, ...getFields(record) } : record));
  };

  return {
    identify: identifyVisitor,
    getToken: () => tokenBinding.promise,
    isCurrent: (visitorKey) => visitorKey === lastVisitorKey,
    update: updateFields,
    saveDraft: (text) => updateFields((record) => updateDrafts(record, { tab, text }, initialDraft)),
  };
}
