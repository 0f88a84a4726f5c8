import { Tool } from '../../protocol/tools/tool.ts';
import type { TestServer } from './server.ts';

/** Stores `tool` without the admin API's validation, as an earlier release may have. */
export const storeUncheckedTool = ({ services }: TestServer, name: string, tool: object): Promise<void> =>
  services.catalog.change('an earlier release', (draft) => draft.put('tools', name, Tool.parse(tool)));
