import type { ResolvedTool } from '../../tools/resolved-tool.ts';
import type { DefinitionSource } from './definition-source.ts';
import type { Definition, DetailLevel } from './definitions.ts';

/** The part of a request's limits that is left for the site's tools. */
export interface Capacity {
  length: number;
  count: number;
}

export type LevelGetter = (tool: ResolvedTool) => DetailLevel;

/** After this many tools in a row did not fit, the rest of a list is not converted. */
const MAX_CONSECUTIVE_MISSES = 4;

/** Collects definitions up to a capacity. Adding a tool again does not change its level. */
export class ToolPacker {
  readonly definitions = new Map<ResolvedTool, Definition>();
  readonly #source: DefinitionSource;
  readonly #capacity: Capacity;
  #length = 0;

  constructor(source: DefinitionSource, capacity: Capacity) {
    this.#source = source;
    this.#capacity = capacity;
  }

  get length(): number {
    return this.#length;
  }

  /** Returns whether `tool` is now included. */
  add(tool: ResolvedTool, level: DetailLevel): boolean {
    if (this.definitions.has(tool)) return true;
    if (this.definitions.size >= this.#capacity.count) return false;
    const definition = this.#source.getDefinition(tool, level);
    if (!definition || this.#length + definition.length > this.#capacity.length) return false;
    this.definitions.set(tool, definition);
    this.#length += definition.length;
    return true;
  }

  /** Stops at the first tool that does not fit, and then returns false. */
  addAll(tools: ResolvedTool[], getLevel: LevelGetter): boolean {
    return tools.every((tool) => this.add(tool, getLevel(tool)));
  }

  /** Skips the tools that don't fit even when tight. Stops once the packer's length reaches `maxLength`. */
  addFitting(tools: ResolvedTool[], getLevel: LevelGetter, maxLength = Infinity): void {
    let missCount = 0;
    for (const tool of tools) {
      if (missCount >= MAX_CONSECUTIVE_MISSES || this.#length >= maxLength) return;
      missCount = this.add(tool, getLevel(tool)) || this.add(tool, 'tight') ? 0 : missCount + 1;
    }
  }

  /** Spends the remaining capacity on raising `tools`, which are included, to `level`. */
  upgradeFitting(tools: ResolvedTool[], level: DetailLevel): void {
    let missCount = 0;
    for (const tool of tools) {
      if (missCount >= MAX_CONSECUTIVE_MISSES) return;
      const definition = this.#source.getDefinition(tool, level)!;
      const length = this.#length - this.definitions.get(tool)!.length + definition.length;
      missCount = length > this.#capacity.length ? missCount + 1 : 0;
      if (missCount) continue;
      this.definitions.set(tool, definition);
      this.#length = length;
    }
  }
}

/** Returns the packed definitions of `tools`, or undefined if they don't all fit in `capacity`. */
export function packAll(
  source: DefinitionSource,
  capacity: Capacity,
  tools: ResolvedTool[],
  getLevel: LevelGetter,
): ToolPacker | undefined {
  if (tools.length > capacity.count) return undefined;
  const packer = new ToolPacker(source, capacity);
  return packer.addAll(tools, getLevel) ? packer : undefined;
}
