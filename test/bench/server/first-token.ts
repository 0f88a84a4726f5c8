import assert from 'node:assert';
import { startModel } from '../../support/model.ts';
import { getVisitorWords } from '../../support/user-message.ts';
import { getMedian, runSequentially, reportFigure, formatNumber, measureMs, options } from '../figures.ts';
import { importTools, startBenchServer } from '../bench-server.ts';
import { connectVisitor, postJson } from './client.ts';

const QUESTIONS = [
  'List the devices in rack 4',
  'Which cables reach this site?',
  'Create a tenant called North',
  'Thanks, that is all',
  'Show free prefixes and their VLANs',
];

const CASES = [
  { toolCount: 10, targetMs: 10 },
  { toolCount: 1_124, targetMs: 10 },
  { toolCount: 20_000, targetMs: 50 },
];

export async function runBenchmark() {
  for (const { toolCount, targetMs } of CASES) {
    if (options.only && options.only !== String(toolCount)) continue;
    const model = await startModel('First-token', { isStrict: false });
    const server = await startBenchServer(model.env);
    await importTools(server, toolCount);
    const conversations = await runSequentially(60, async () => {
      const visitor = await connectVisitor(server.url);
      const addedTimes = await runSequentially(QUESTIONS.length, async (index) => {
        const totalMs = await measureMs(() =>
          Promise.race([
            visitor.events.waitForText('First-token'),
            visitor.send(QUESTIONS[index]).then(() => new Promise(() => {})),
          ]),
        );
        await visitor.events.waitForText('"busy":false');
        // The rest of that event holds the stored reply, which the next turn must not match.
        await visitor.events.waitForText('\n\n');
        // The baseline: the same request, sent directly to the model.
        const request = model.requests.pop();
        assert.equal(getVisitorWords(request.messages.at(-1).content), QUESTIONS[index]);
        return (
          totalMs -
          (await measureMs(() =>
            postJson(`${model.url}/v1/chat/completions`, request).waitForText('First-token'),
          ))
        );
      });
      visitor.events.close();
      model.requests.length = model.received.length = 0;
      return addedTimes;
    });
    const ms = getMedian(conversations.slice(10).flat());
    reportFigure({
      measure: `Time added to the first token, ${toolCount.toLocaleString('en')} tools, p50`,
      result: `${formatNumber(ms)} ms`,
      target: `under ${targetMs} ms`,
      isTargetMet: ms < targetMs,
    });
    await Promise.all([server.close(), model.close()]);
  }
}
