/** The amount of a shared resource that is in use: by all clients (`total`), and by one of them (`own`). */
export interface ResourceUsage {
  total: number;
  own: number;
}

/**
 * The additional amount that one client may use. Its share is `fraction` of `limit` minus the other clients' usage,
 * so that a few clients can't exhaust the resource.
 */
export const getRemainingShare = ({ total, own }: ResourceUsage, limit: number, fraction = 0.1): number =>
  Math.max(0, Math.floor((limit - (total - own)) * fraction) - own);

export interface Capacity {
  /** Acquires `amount` for `key`. Returns false if that would exceed its limit or its share of the total. */
  tryAcquire(key: string, amount: number): boolean;
  release(key: string, amount: number): void;
}

/** Tracks a resource that is acquired and later released, such as sockets or buffered bytes. */
export function createCapacity(getLimits: () => { perKey: number; total: number }): Capacity {
  const usageByKey = new Map<string, number>();
  let total = 0;

  function addUsage(key: string, amount: number): void {
    const own = (usageByKey.get(key) ?? 0) + amount;
    if (own) usageByKey.set(key, own);
    else usageByKey.delete(key);
    total += amount;
  }

  return {
    tryAcquire(key, amount) {
      const own = usageByKey.get(key) ?? 0;
      const limits = getLimits();
      const remaining = Math.min(limits.perKey - own, getRemainingShare({ total, own }, limits.total, 0.5));
      if (amount > remaining) return false;
      addUsage(key, amount);
      return true;
    },
    release: (key, amount) => addUsage(key, -amount),
  };
}
