import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { getMimeType } from 'hono/utils/mime';
import { packageRoot } from '../../../server/platform/package-root.ts';
import { getLaunchOptions } from '../../support/chromium.ts';
import { startBackend } from '../../support/http.ts';
import { startModel } from '../../support/model.ts';
import { startBenchServer } from '../bench-server.ts';
import { getPeerFilePath } from '../peers.ts';

const CHAT_SIZE_STYLE = 'width:400px;height:640px';
const REGISTER_ABILITY_SCRIPT = `(window.syncanix ||= []).push((syncanix) => syncanix.registerAction({ name: 'note', description: 'Notes.',
  inputSchema: { type: 'object', properties: { text: { type: 'string' } } }, execute: () => void (window.ranAt = performance.now()) }))`;

/** How each widget is embedded, and where its launcher and input are. */
const createEmbeds = (serverUrl: string) => ({
  blank: { html: '' },
  Syncanix: {
    html: `<script src="${serverUrl}/widget.js" async></script><script>${REGISTER_ABILITY_SCRIPT}</script>`,
    launcher: '[part=launcher]',
    input: 'textarea',
  },
  'Syncanix, opened at load': {
    html: `<script src="${serverUrl}/widget.js" async></script><script>${REGISTER_ABILITY_SCRIPT}; syncanix.push((it) => it.open())</script>`,
    input: 'textarea',
  },
  'bare page': {
    html: `<button onclick="this.hidden = true; chat.hidden = false; chat.lastChild.focus()">Open</button>
      <div id="chat" hidden style="${CHAT_SIZE_STYLE};font:15px system-ui"><h2>Assistant</h2><p>How can I help?</p><textarea placeholder="Message"></textarea></div>`,
    launcher: 'button',
    input: 'textarea',
  },
  persona: {
    html: `<script>window.siteAgentConfig = { config: { apiUrl: '/stream/persona' } }</script><script src="/peer/@runtypelabs/persona/dist/install.global.js"></script>`,
    launcher: 'button:visible',
    input: 'textarea:visible',
  },
  nlux: {
    html: `<link rel="stylesheet" href="/peer/@nlux/themes/nova.css"><div id="chat" style="${CHAT_SIZE_STYLE}"></div><script type="module">
      import { createAiChat } from '/peer/@nlux/core/esm/nlux-core.js';
      createAiChat().withAdapter({ streamText: (_, reply) => (reply.next('Hello'), reply.complete()) }).mount(document.querySelector('#chat'));</script>`,
    input: 'textarea',
  },
  'deep-chat': {
    html: `<script type="module" src="/peer/deep-chat/dist/deepChat.bundle.js"></script>
      <deep-chat style="${CHAT_SIZE_STYLE}" connect='{"url":"/stream/deep-chat","stream":{"partialRender":true}}'></deep-chat>`,
    input: '#text-input',
  },
});

const createPersonaEvent = (type: string, fields = {}) => ({
  type,
  executionId: 'run',
  id: type.startsWith('text') ? 'text' : 'turn',
  ...fields,
});
const STREAMS = {
  persona: {
    before: [
      createPersonaEvent('execution_start', { kind: 'agent' }),
      createPersonaEvent('turn_start'),
      createPersonaEvent('text_start'),
    ],
    delta: (delta: string) => createPersonaEvent('text_delta', { delta }),
    after: ['text_complete', 'turn_complete', 'execution_complete'].map((type) =>
      createPersonaEvent(type, { kind: 'agent', success: true }),
    ),
  },
  'deep-chat': { before: [], delta: (text: string) => ({ text }), after: [] },
};

export type BrowserHarness = Awaited<ReturnType<typeof startBrowserHarness>>;

/** A browser that can reach only loopback, a page for each widget, and one source of replies for them all. */
export async function startBrowserHarness() {
  const replySource = { createReply: (_request?: any): any => ({ text: ['Hello'] }) };
  const model = await startModel(
    (request) => {
      model.requests.length = model.received.length = 0;
      return replySource.createReply(request);
    },
    { isStrict: false },
  );
  const server = await startBenchServer(model.env);
  const embeds: Record<string, { html: string; launcher?: string; input?: string }> = createEmbeds(
    server.url,
  );

  const site = await startBackend(async ({ url }, response) => {
    const [, kind, ...rest] = url.split('?')[0].split('/');
    const name = decodeURIComponent(rest.join('/'));
    if (kind === 'page')
      return response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(
          `<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title><link rel="icon" href="data:,"><h1>Host</h1>${embeds[name].html}`,
        );
    if (kind === 'peer' && existsSync(getPeerFilePath(name)))
      return response
        .writeHead(200, { 'content-type': getMimeType(name) })
        .end(readFileSync(getPeerFilePath(name)));
    if (kind !== 'stream') return response.writeHead(404).end();
    const sendEvent = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    STREAMS[name].before.forEach(sendEvent);
    for await (const delta of replySource.createReply().text) sendEvent(STREAMS[name].delta(delta));
    STREAMS[name].after.forEach(sendEvent);
    response.end();
  });
  const browser = await chromium.launch(
    getLaunchOptions('--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'),
  );

  return {
    browser,
    server,
    site,
    embeds,
    replySource,
    /** The file on disk behind a URL, if there is one. */
    getFilePath(url: string) {
      const { origin, pathname } = new URL(url);
      const file =
        origin === server.url
          ? join(packageRoot, 'dist/public', pathname)
          : getPeerFilePath(pathname.replace('/peer/', ''));
      return /\.(js|css)$/.test(file) && existsSync(file) ? file : undefined;
    },
    async close() {
      await browser.close();
      await Promise.all([server, model, site].map((resource) => resource.close()));
    },
  };
}
