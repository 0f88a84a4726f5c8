import { MARK_INPUT_SCHEMA } from './environment.ts';

export const createMarkAbility = (name: 'page_auto' | 'page_visitor' | 'page_limited') => ({
  name,
  description: 'Leaves a mark.',
  permission: name === 'page_auto' ? 'read' : 'write',
  inputSchema: MARK_INPUT_SCHEMA,
  timeoutMs: 5_000,
});
