// Two ten-turn conversations. The mock model makes each turn's call, if it has one, and then gives its answer.

export interface ShopTurn {
  /** The link that the visitor follows before the message. */
  link?: string;
  message: string;
  call?: [name: string, args?: object];
  needsConfirmation?: boolean;
}

export const SHOP_STORY: ShopTurn[] = [
  { message: 'What do you sell?', call: ['list_products'] },
  {
    link: '/products/blue-mug',
    message: 'Tell me about this one',
    call: ['product_details', { product: 'Blue mug' }],
  },
  { message: 'Is it in stock?', call: ['warehouse_check_stock', { product: 'Blue mug' }] },
  {
    message: 'Add two to my cart',
    call: ['add_to_cart', { product: 'Blue mug', quantity: 2 }],
    needsConfirmation: true,
  },
  { message: 'Take me to the cart', call: ['go_to_page', { page: 'Cart' }] },
  { message: 'What is the total?', call: ['view_cart'] },
  { message: 'Do you wrap gifts?' },
  { message: 'Fine, check out', call: ['checkout'], needsConfirmation: true },
  { link: '/orders', message: 'And where is order 1042?', call: ['order_status', { order_id: 1042 }] },
  { link: '/', message: 'Great, thank you!' },
];

export interface NetBoxTurn {
  /** The page that the visitor opens before the message. */
  path?: string;
  message: string;
  call?: [operation: string, args?: object];
}

/** Has three topics: racks, addresses and circuits. */
const NETWORK_STORY: NetBoxTurn[] = [
  { path: '/dcim/sites/', message: 'Which sites do we have?', call: ['GET /api/dcim/sites/'] },
  {
    path: '/dcim/sites/4/',
    message: 'Which racks are at this site?',
    call: ['GET /api/dcim/racks/', { site_id: [4] }],
  },
  { message: 'Show me rack 12', call: ['GET /api/dcim/racks/{id}/', { id: 12 }] },
  {
    path: '/dcim/racks/12/',
    message: 'What devices are in it?',
    call: ['GET /api/dcim/devices/', { rack_id: [12] }],
  },
  { message: 'Thanks. Which of those is the oldest?' },
  { path: '/ipam/prefixes/', message: 'Now IP space: list our prefixes', call: ['GET /api/ipam/prefixes/'] },
  {
    path: '/ipam/prefixes/4/',
    message: 'What addresses are still free in this one?',
    call: ['GET /api/ipam/prefixes/{id}/available-ips/', { id: 4 }],
  },
  {
    message: 'Reserve the first one for the new printer',
    call: ['POST /api/ipam/ip-addresses/', { address: '10.0.4.17/24', description: 'Printer' }],
  },
  {
    path: '/circuits/providers/',
    message: 'Who are our circuit providers?',
    call: ['GET /api/circuits/providers/'],
  },
  {
    path: '/circuits/providers/2/',
    message: 'And which circuits do we get from this one?',
    call: ['GET /api/circuits/circuits/', { provider_id: [2] }],
  },
];

/** Has four topics: virtual machines, tenants, power and wireless. It is held out: don't tune the selection on it. */
const OPERATIONS_STORY: NetBoxTurn[] = [
  { path: '/', message: 'Hi, can you help me with our inventory?' },
  {
    path: '/virtualization/clusters/',
    message: 'What clusters are there?',
    call: ['GET /api/virtualization/clusters/'],
  },
  {
    path: '/virtualization/clusters/3/',
    message: 'Which virtual machines run on this one?',
    call: ['GET /api/virtualization/virtual-machines/', { cluster_id: [3] }],
  },
  {
    message: 'Mark virtual machine 5 as offline',
    call: ['PATCH /api/virtualization/virtual-machines/{id}/', { id: 5, status: 'offline' }],
  },
  { path: '/tenancy/tenants/', message: 'List our tenants', call: ['GET /api/tenancy/tenants/'] },
  { message: 'Add one called North', call: ['POST /api/tenancy/tenants/', { name: 'North', slug: 'north' }] },
  {
    path: '/dcim/power-panels/2/',
    message: 'Which power feeds come from this panel?',
    call: ['GET /api/dcim/power-feeds/', { power_panel_id: [2] }],
  },
  { message: 'Show me the second one', call: ['GET /api/dcim/power-feeds/{id}/', { id: 2 }] },
  {
    path: '/wireless/wireless-lans/',
    message: 'What wireless networks do we run?',
    call: ['GET /api/wireless/wireless-lans/'],
  },
  { message: 'That is all, thanks' },
];

export const NETBOX_STORIES = { 'three topics': NETWORK_STORY, 'four topics': OPERATIONS_STORY };

/** Returns a reply in NetBox's shape: a page of eight records for a list, and otherwise one record. */
export function createNetBoxReply(method: string, path: string): object {
  const createRecord = (id: number) => ({
    id,
    url: `https://netbox.example${path}${id}/`,
    display: `Record ${id}`,
    name: `Record ${id}`,
    status: { value: 'active', label: 'Active' },
    tenant: { id: 1, name: 'Operations', slug: 'operations' },
    description: '',
    tags: [],
    created: `2025-03-0${id}T09:00:00Z`,
    last_updated: `2026-08-0${id}T09:00:00Z`,
  });
  if (method !== 'GET' || /\d\/$/.test(path)) return createRecord(1);
  const results = Array.from({ length: 8 }, (_, index) => createRecord(index + 1));
  return { count: results.length, next: null, previous: null, results };
}
