import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useUi } from '../context/context.ts';
import type { Texts } from '../texts/en.ts';
import { addEnglishTexts } from '../texts/translator.ts';

/** Optional exports of a chunk, which are installed before its components render. */
interface ChunkAssets {
  css?: string | string[];
  english?: Partial<Texts>;
}

interface LazyChunkProps<Module> {
  children: (module: Module) => ComponentChildren;
  /** Rendered above the retry button if the import fails. */
  fallback?: ComponentChildren;
}

export interface LazyChunk<Module> {
  (props: LazyChunkProps<Module>): ComponentChildren;
  /** Starts the import early. A failure is ignored, and the first render imports again. */
  prefetch(): void;
}

/**
 * Returns a component that calls `importModule` on its first render and passes the module to its children.
 * The data to render stays in the chat model, so a failed import loses nothing.
 */
export function createLazyChunk<Module extends object>(
  importModule: () => Promise<Module>,
): LazyChunk<Module> {
  const state = signal<(Module & ChunkAssets) | 'failed'>();
  let isRequested = false;

  function prefetch() {
    importModule().then(storeModule, () => {});
  }

  function storeModule(module: Module & ChunkAssets) {
    addEnglishTexts(module.english);
    state.value = module;
  }

  function Chunk(props: LazyChunkProps<Module>) {
    const { chat, t, adoptStyles } = useUi();
    const module = state.value;

    function retryImport() {
      isRequested = false;
      state.value = undefined;
    }

    if (!module && !isRequested) {
      isRequested = true;
      importModule().then(storeModule, () => {
        state.value = 'failed';
        chat.reportChunkLoadError();
      });
    }
    if (module === 'failed')
      return (
        <>
          {props.fallback}
          <p class="notice">
            {t('load_failed')} <button onClick={retryImport}>{t('retry')}</button>
          </p>
        </>
      );
    if (!module) return null;
    for (const css of [module.css ?? []].flat()) adoptStyles(css);
    return props.children(module);
  }

  return Object.assign(Chunk, { prefetch });
}
