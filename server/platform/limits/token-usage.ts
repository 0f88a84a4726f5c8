import type { Store } from '../database/store.ts';
import { getUtcDay } from './daily-usage.ts';

/** Model tokens by UTC day, for the console's statistics. */
export interface TokenUsage {
  /** Accumulates in memory. */
  add(inputTokens: number, outputTokens: number): void;
  /** Adds the accumulated counts to the database. */
  flush(): Promise<void>;
}

export function createTokenUsage({ db, publish }: Store): TokenUsage {
  const unsaved = { input: 0, output: 0 };

  return {
    add(inputTokens, outputTokens) {
      unsaved.input += inputTokens;
      unsaved.output += outputTokens;
    },

    async flush() {
      const { input, output } = unsaved;
      if (!input && !output) return;
      await db
        .insertInto('usage')
        .values({ day: getUtcDay(), input_tokens: input, output_tokens: output })
        .onConflict((conflict) =>
          conflict.column('day').doUpdateSet((row) => ({
            input_tokens: row('usage.input_tokens', '+', input),
            output_tokens: row('usage.output_tokens', '+', output),
          })),
        )
        .execute();
      unsaved.input -= input;
      unsaved.output -= output;
      publish('usage');
    },
  };
}
