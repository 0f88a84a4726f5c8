export interface Account {
  id: string;
  name: string;
  plan: 'standard' | 'pro';
  scopes: string[];
  description: string;
}

export const ACCOUNTS: Account[] = [
  {
    id: 'customer',
    name: 'Customer',
    plan: 'standard',
    scopes: ['orders:read', 'orders:write'],
    description: 'Has orders 1041 and 1042. The assistant can list orders, check out and ask for a refund.',
  },
  {
    id: 'pro',
    name: 'Pro customer',
    plan: 'pro',
    scopes: ['orders:read', 'orders:write', 'shipping:express'],
    description: 'Has orders 1043 and 1044. The assistant can also upgrade an order to express shipping.',
  },
];
