// Records with the fields and sizes of real APIs: Gitea 1.25's issues and NetBox's devices.

const TIME = '2027-01-09T20:01:58Z';

const createGiteaUser = (id: number) => ({
  id,
  login: `user${id}`,
  login_name: '',
  source_id: 0,
  full_name: '',
  email: `user${id}@example.com`,
  avatar_url: `https://git.example.com/avatars/${String(id).repeat(32)}`,
  html_url: `https://git.example.com/user${id}`,
  language: '',
  is_admin: false,
  last_login: TIME,
  created: TIME,
  restricted: false,
  active: true,
  prohibit_login: false,
  location: '',
  website: '',
  description: '',
  visibility: 'public',
  followers_count: 0,
  following_count: 0,
  starred_repos_count: 0,
  username: `user${id}`,
});

/** Gitea gives an assignee without their email and activity, even if it is the user who asks. */
const createGiteaAssignee = (id: number) => ({
  ...createGiteaUser(id),
  email: `user${id}@noreply.example.com`,
  active: false,
});

export const createGiteaIssues = (count: number) =>
  Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    url: `https://git.example.com/api/v1/repos/team/shop/issues/${index + 1}`,
    html_url: `https://git.example.com/team/shop/issues/${index + 1}`,
    number: index + 1,
    user: createGiteaUser(1 + (index % 3)),
    original_author: '',
    original_author_id: 0,
    title: `Checkout fails for order ${index + 1}`,
    body: 'Steps: add a mug to the cart, pay by card, and see an error instead of the receipt.',
    ref: '',
    assets: [],
    labels: [
      { id: 1, name: 'bug', exclusive: false, color: 'ee0701', description: 'Something is not working' },
    ],
    milestone: { id: 1, title: '1.0', state: 'open', open_issues: 50, created_at: TIME, due_on: null },
    assignee: createGiteaAssignee(1 + (index % 2)),
    assignees: [createGiteaAssignee(1 + (index % 2))],
    state: 'open',
    is_locked: false,
    comments: 0,
    created_at: TIME,
    updated_at: TIME,
    closed_at: null,
    due_date: null,
    time_estimate: 0,
    pull_request: null,
    repository: { id: 1, name: 'shop', owner: 'team', full_name: 'team/shop' },
    pin_order: 0,
  }));

const createNetBoxReference = (type: string, id: number) => ({
  id,
  url: `https://netbox.example.com/api/dcim/${type}s/${id}/`,
  display: `${type} ${id}`,
  name: `${type} ${id}`,
  slug: `${type}-${id}`,
  description: '',
});

const NULL_DEVICE_FIELDS = `platform asset_tag location latitude longitude parent_device airflow primary_ip primary_ip4
  primary_ip6 oob_ip cluster virtual_chassis vc_position vc_priority config_template local_context_data`;
const DEVICE_COMPONENTS =
  'console_port power_port power_outlet interface front_port rear_port device_bay module_bay';

/** One page of `count` devices, of 310. */
export const createNetBoxDevicePage = (count: number) => ({
  count: 310,
  next: `https://netbox.example.com/api/dcim/devices/?limit=${count}&offset=${count}`,
  previous: null,
  results: Array.from({ length: count }, (_, index) => ({
    ...createNetBoxReference('device', index + 1),
    device_type: {
      ...createNetBoxReference('device-type', 1 + (index % 4)),
      manufacturer: createNetBoxReference('manufacturer', 1 + (index % 2)),
    },
    role: createNetBoxReference('device-role', 1 + (index % 4)),
    tenant: createNetBoxReference('tenant', 1),
    site: createNetBoxReference('site', 1 + Math.floor(index / 10)),
    rack: createNetBoxReference('rack', 1 + Math.floor(index / 5)),
    serial: '',
    position: 1 + (index % 40),
    status: { value: 'active', label: 'Active' },
    ...Object.fromEntries(NULL_DEVICE_FIELDS.split(/\s+/).map((name) => [name, null])),
    tags: [],
    custom_fields: {},
    created: TIME,
    last_updated: TIME,
    ...Object.fromEntries(DEVICE_COMPONENTS.split(' ').map((name) => [`${name}_count`, 0])),
  })),
});
