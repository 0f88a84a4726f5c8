import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { useAsyncAction } from '../../ui/use-async-action.ts';
import { downloadExport } from './download.ts';

/** A link to `/api{path}`. A click is handled here, since a native download fails silently. */
export function ExportLink({ path, label }: { path: string; label: string }): JSX.Element {
  const download = useAsyncAction(() => downloadExport(path));
  async function startDownload(event: Event): Promise<void> {
    event.preventDefault();
    await download.run();
  }
  return (
    <a class="button" href={`/api${path}`} download aria-busy={download.isBusy} onClick={startDownload}>
      <Download /> {label}
    </a>
  );
}
