import { Agent, request } from 'node:http';
import { createId } from '../../support/visitor.ts';

const agent = new Agent({ keepAlive: true });

/** A POST with a streamed text response. It uses node:http to keep the load generator's CPU cost low. */
export function postJson(url: string, body: object, headers: object = {}) {
  let text = '';
  let checkText: (() => void) | undefined;
  const outgoing = request(url, {
    method: 'POST',
    agent,
    headers: { 'content-type': 'application/json', ...headers },
  });
  const ended = new Promise<string>((resolve, reject) => {
    outgoing.on('error', reject).on('response', (response) => {
      response
        .setEncoding('utf8')
        .on('data', (chunk) => {
          text += chunk;
          checkText?.();
        })
        .on('error', () => {});
      response.on('close', () =>
        response.statusCode === 200
          ? resolve(text)
          : reject(new Error(`${url}: ${response.statusCode} ${text}`)),
      );
    });
  });
  ended.catch(() => {});
  outgoing.end(JSON.stringify(body));

  return {
    ended,
    close: () => outgoing.destroy(),
    /** Resolves with the buffered text up to and including `expected`, and removes it from the buffer. */
    waitForText: (expected: string) =>
      new Promise<string>((resolve, reject) => {
        ended.then(() => reject(new Error(`${url} ended without ${expected}: ${text}`)), reject);
        checkText = () => {
          const end = text.indexOf(expected) + expected.length;
          if (end < expected.length) return;
          resolve(text.slice(0, end));
          [text, checkText] = [text.slice(end), undefined];
        };
        checkText();
      }),
  };
}

/** A new visitor with an open event stream. */
export async function connectVisitor(url: string, abilities: object[] = []) {
  const credentials = { token: createId(), tab: createId(), conversation: createId() };
  const page = { url: 'http://127.0.0.1/', abilities };
  const postCommand = (name: string, body: object) =>
    postJson(`${url}/v1/${name}`, { ...credentials, ...body }, { origin: 'http://127.0.0.1' });
  const events = postCommand('events', { after: 0 });
  await events.waitForText('"sync"');
  return {
    events,
    send: (text: string) => postCommand('send', { id: createId(), text, page }).ended,
    command: async (name: string, body: object) =>
      JSON.parse(await postCommand(name, { page, ...body }).ended),
  };
}
