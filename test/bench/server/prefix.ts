// The share of a conversation's input that a provider can read from its prompt cache.
import { chromium } from '@playwright/test';
import { getLaunchOptions } from '../../support/chromium.ts';
import { startDemo } from '../../support/demo.ts';
import { sendJson, startBackend } from '../../support/http.ts';
import { createToolCallReply, startModel, type MockModel } from '../../support/model.ts';
import { getCommonPrefixLength, listPrefixBreaks, serializePrompt } from '../../support/model/prefix.ts';
import type { Prompt } from '../../support/model/provider.ts';
import { createShopDriver } from '../../support/shop-driver.ts';
import { createVisitor } from '../../support/visitor.ts';
import { getLargeDocument, startBenchServer } from '../bench-server.ts';
import { importCallableTools } from '../callable-tools.ts';
import { formatNumber, reportFigure } from '../figures.ts';
import { createNetBoxReply, NETBOX_STORIES, SHOP_STORY, type NetBoxTurn } from './prefix-stories.ts';

const TARGET_SHARE = 0.9;

const createAnswer = (turnIndex: number): string =>
  `Answer ${turnIndex}: here is what I found. Tell me if you would like more detail, or help with anything else.`;

const formatPercent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** `total` includes the first request, which repeats nothing. */
function measureInput(prompts: Prompt[]): { total: number; repeated: number; share: number } {
  const texts = prompts.map(serializePrompt);
  const total = texts.reduce((sum, text) => sum + text.length, 0);
  const repeated = texts.reduce(
    (sum, text, index) => sum + getCommonPrefixLength(texts[index - 1] ?? '', text),
    0,
  );
  return { total, repeated, share: repeated / total };
}

function reportInput(label: string, prompts: Prompt[], everyToolPrompts?: Prompt[]): void {
  const input = measureInput(prompts);
  const baseline = everyToolPrompts && measureInput(everyToolPrompts);
  const breakCount = listPrefixBreaks(prompts).length;
  reportFigure({
    measure: `Input that repeats the previous request’s prefix, ${label}`,
    result: `${formatPercent(input.share)}; ${breakCount} of ${prompts.length} requests move the prefix`,
    comparison: baseline && `Every tool ${formatPercent(baseline.share)}`,
    target: 'at least 90%',
    isTargetMet: input.share >= TARGET_SHARE,
  });
  for (const [measure, count, baselineCount] of [
    ['Input characters', input.total, baseline?.total],
    [
      'Input characters that are no repeat',
      input.total - input.repeated,
      baseline && baseline.total - baseline.repeated,
    ],
  ] as const)
    reportFigure({
      measure: `${measure}, ${label}`,
      result: formatNumber(count),
      comparison: baselineCount ? `Every tool ${formatNumber(baselineCount)}` : undefined,
      ratio: baselineCount ? count / baselineCount : undefined,
    });
}

/** Runs the shop in a browser, so that the abilities and the context are those of its real pages. */
async function measureShop(): Promise<void> {
  const model = await startModel();
  const demo = await startDemo({ env: model.env });
  const browser = await chromium.launch(getLaunchOptions());
  const page = await browser.newPage();
  const shop = createShopDriver(page, demo.shop.url);
  await shop.signIn('Customer');
  await shop.open();
  for (const [index, { link, message, call, needsConfirmation }] of SHOP_STORY.entries()) {
    if (link) await page.goto(demo.shop.url + link);
    model.enqueueReplies(...(call ? [createToolCallReply(...call)] : []), createAnswer(index));
    await shop.say(message);
    if (needsConfirmation) await shop.confirm();
    if (call?.[0] === 'go_to_page') await page.waitForURL(`${demo.shop.url}/cart`);
    await shop.log.getByText(createAnswer(index)).waitFor();
    await shop.getButton('Stop').waitFor({ state: 'hidden' });
  }
  const { items: succeededCalls } = await demo.admin.get('/calls?state=succeeded');
  await browser.close();
  await Promise.all([demo.close(), model.close()]);
  assertCallCount(SHOP_STORY, succeededCalls.length);
  reportInput('demo shop (every tool is sent)', model.listPrompts());
}

function assertCallCount(story: { call?: unknown }[], callCount: number): void {
  const expectedCount = story.filter(({ call }) => call).length;
  if (callCount !== expectedCount)
    throw new Error(`Expected ${expectedCount} calls to run, but ${callCount} did.`);
}

/** Returns each tool's definition in the Chat Completions format. */
async function listDefinitions({ admin }: { admin: { get(path: string): Promise<any> } }): Promise<object[]> {
  const definitions: object[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await admin.get(`/tools?limit=500${cursor && `&cursor=${cursor}`}`);
    for (const { name, description, inputSchema: parameters } of page.items)
      definitions.push({ type: 'function', function: { name, description, parameters } });
    cursor = page.nextCursor;
  }
  return definitions;
}

/** Enqueues a turn that loads the tool `name` first if the request lacks it. `loadRequests` gets each such request. */
function enqueueCall(
  model: MockModel,
  name: string,
  args: object | undefined,
  answer: string,
  loadRequests: Set<unknown>,
): void {
  model.enqueueReplies((request) => {
    if (model.getToolNames().includes(name)) {
      model.enqueueReplies(answer);
      return createToolCallReply(name, args);
    }
    loadRequests.add(request);
    model.enqueueReplies(createToolCallReply(name, args), answer);
    return createToolCallReply('search-tools', { names: [name] });
  });
}

async function measureNetBox(document: string, label: string, story: NetBoxTurn[]): Promise<void> {
  const api = await startBackend(({ method, url }, response) =>
    sendJson(response, createNetBoxReply(method, url.split('?')[0])),
  );
  const model = await startModel();
  const server = await startBenchServer({ ...model.env, SYNCANIX_PRIVATE_HOSTS: api.host });
  const toolNames = await importCallableTools(server.admin, document, api.url);

  const loadRequests = new Set<unknown>();
  const visitor = createVisitor(server.url);
  await visitor.connect();
  for (const [index, { path, message, call }] of story.entries()) {
    if (path)
      visitor.state.page = { url: visitor.state.origin + path, abilities: [], context: { page: path } };
    if (call) enqueueCall(model, toolNames.get(call[0])!, call[1], createAnswer(index), loadRequests);
    else model.enqueueReplies(createAnswer(index));
    await visitor.send(message);
    await visitor.waitForReply(createAnswer(index));
  }
  visitor.disconnect();
  const tools = await listDefinitions(server);
  await Promise.all([server.close(), model.close(), api.close()]);
  assertCallCount(story, api.received.length);

  // No provider accepts this many tools, so the baseline is computed: the same messages, with no request to load a tool.
  const everyToolPrompts = model.requests
    .filter((body) => !loadRequests.has(body))
    .map((body) => model.readPrompt({ ...body, tools }));
  reportInput(
    `NetBox (${tools.length.toLocaleString('en')} tools), ${label}`,
    model.listPrompts(),
    everyToolPrompts,
  );
}

export async function runBenchmark(): Promise<void> {
  await measureShop();
  const { label, document } = getLargeDocument();
  if (label !== 'NetBox') return;
  for (const [topics, story] of Object.entries(NETBOX_STORIES)) await measureNetBox(document, topics, story);
}
