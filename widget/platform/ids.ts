/** Returns 144 random bits in hexadecimal. `crypto.randomUUID` is unavailable on plain HTTP pages. */
export function generateId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(18));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
