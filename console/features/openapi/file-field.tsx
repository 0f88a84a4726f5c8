import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import { MAX_DOCUMENT_BYTES } from '../../../protocol/limits.ts';

/** Rejects with an error to show to the owner if `file` is missing, too large or unreadable. */
export const readDocumentFile = (file?: File): Promise<string> =>
  new Promise<string>((resolve, reject) => {
    if (!file) throw new Error('Choose a file.');
    if (file.size > MAX_DOCUMENT_BYTES)
      throw new Error(`A document can be at most ${MAX_DOCUMENT_BYTES / 1e6} MB.`);
    // Unlike `file.text()`, FileReader respects a UTF-16 byte order mark.
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error('The file can’t be read. Choose it again.'));
    reader.readAsText(file);
  });

export function FileField({ onChange }: { onChange(file?: File): void }): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>File</label>
      <input id={id} type="file" required onChange={(event) => onChange(event.currentTarget.files?.[0])} />
    </div>
  );
}
