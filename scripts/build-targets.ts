import { readdirSync } from 'node:fs';

/** One target for each module in scripts/targets, whose default export builds it. */
export const TARGET_NAMES = readdirSync('scripts/targets').map((file) => file.replace(/\.ts$/, ''));

export async function buildTargets(names: Iterable<string>): Promise<void> {
  for (const name of names) {
    if (!TARGET_NAMES.includes(name))
      throw new Error(`Unknown build target "${name}". Expected one of: ${TARGET_NAMES.join(', ')}.`);
    const { default: build } = (await import(`./targets/${name}.ts`)) as { default: () => Promise<void> };
    await build();
  }
}
