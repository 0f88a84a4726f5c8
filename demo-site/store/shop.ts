import { createHmac } from 'node:crypto';
import type { Catalog } from './catalog.ts';
import type { OrderStore } from './orders.ts';

/** The secrets that the shop shares with the Syncanix server. */
export interface Secrets {
  /** Signs visitors' identity tokens. */
  identity: string;
  /** Verifies the Syncanix-Intent header. */
  signing: string;
  /** The bearer token of the back-office API. */
  apiKey: string;
}

/** The purpose strings must not change: a seeded server has stored the derived secrets. */
export function deriveSecrets(key: string): Secrets {
  const deriveSecret = (purpose: string) => createHmac('sha256', key).update(purpose).digest('base64url');
  return {
    identity: deriveSecret('identity'),
    signing: deriveSecret('signing'),
    apiKey: deriveSecret('api key'),
  };
}

/** The state that the shop's routes share. It is in memory, so each start resets the stock and the orders. */
export interface Shop {
  catalog: Catalog;
  orders: OrderStore;
  secrets: Secrets;
  /** The origin of the Syncanix server. */
  serverUrl: string;
}
