import type { RemoteTool } from '../../../protocol/tools/tool.ts';
import { findGoverningSource } from '../../catalog/import-source.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { RemoteExecutors } from '../executors/remote-executor.ts';
import { compareByName } from '../resolved-tool.ts';
import type { CatalogToolSource, ResolvedRemoteTool } from '../tool-source.ts';
import { buildRemoteTool } from './remote-tool.ts';

export function createCatalogToolSource(executors: RemoteExecutors): CatalogToolSource {
  const entryByRecord = new WeakMap<RemoteTool, { tool: ResolvedRemoteTool; sourceRecord?: object }>();
  const toolsBySnapshot = new WeakMap<Snapshot, ResolvedRemoteTool[]>();

  function resolveRecord(snapshot: Snapshot, name: string, record: RemoteTool): ResolvedRemoteTool {
    const source = findGoverningSource(snapshot, name, record);
    const cached = entryByRecord.get(record);
    if (cached?.tool.name === name && cached.sourceRecord === source?.record) return cached.tool;
    const tool = buildRemoteTool(executors, name, record, source);
    entryByRecord.set(record, { tool, sourceRecord: source?.record });
    return tool;
  }

  return {
    resolveRecord,

    listTools: ({ snapshot }) =>
      toolsBySnapshot.getOrInsertComputed(snapshot, () =>
        [...snapshot.tools]
          .flatMap(([name, record]) =>
            record.kind === 'ability' ? [] : resolveRecord(snapshot, name, record),
          )
          .sort(compareByName),
      ),

    findTool({ snapshot }, name) {
      const record = snapshot.tools.get(name);
      return record && record.kind !== 'ability' ? resolveRecord(snapshot, name, record) : undefined;
    },
  };
}
