import { createHash } from 'node:crypto';

/** A seeded sequence for one actor. The choices repeat from run to run; the actors' interleaving does not. */
export function createSeededRandom(seed: number, actor: string) {
  let drawCount = 0;
  const drawFraction = () =>
    createHash('md5').update(`${seed} ${actor} ${drawCount++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    drawBoolean: (probability: number) => drawFraction() < probability,
    drawNumber: (low: number, high: number) => low + drawFraction() * (high - low),
    pickItem: <T>(choices: readonly T[]) => choices[Math.floor(drawFraction() * choices.length)],
  };
}
