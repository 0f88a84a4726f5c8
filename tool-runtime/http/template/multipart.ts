export interface MultipartPart {
  name: string;
  value: string;
  type?: string;
  filename?: string;
}

const quoteParameter = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;

function formatPart({ name, value, type, filename }: MultipartPart): string {
  const filenameParameter = filename === undefined ? '' : `; filename=${quoteParameter(filename)}`;
  const typeHeader = type ? `Content-Type: ${type}\r\n` : '';
  return `Content-Disposition: form-data; name=${quoteParameter(name)}${filenameParameter}\r\n${typeHeader}\r\n${value}\r\n`;
}

/** Returns the body, and its Content-Type with a boundary that occurs in no part. */
export function encodeMultipart(parts: MultipartPart[]): { type: string; text: string } {
  let boundary = 'syncanix';
  while (parts.some((part) => Object.values(part).join().includes(boundary)))
    boundary += Math.random().toString(36).slice(2);
  return {
    type: `multipart/form-data; boundary=${boundary}`,
    text: `${parts.map((part) => `--${boundary}\r\n${formatPart(part)}`).join('')}--${boundary}--\r\n`,
  };
}
