// The entry of widget.js.
import type { LoadOptions } from '../protocol/page-api.ts';
import { installApi } from './api.ts';

// `currentScript` is null for a tag with type="module".
const script = (document.currentScript ??
  document.querySelector('script[src*="/widget.js"],script[data-server]')) as HTMLScriptElement;
const { server = new URL('.', script.src).href, debug = 'false' } = script.dataset;

installApi({ ...script.dataset, server, debug: debug !== 'false' } as LoadOptions);
