/** Returns `ciRunCount` in CI, and a fifth of it elsewhere, which keeps `npm run test:unit` fast. */
export const getRunCount = (ciRunCount: number): number =>
  process.env.CI ? ciRunCount : Math.ceil(ciRunCount / 5);
