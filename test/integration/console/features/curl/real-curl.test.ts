// Sends each command with real curl, and as the tool that the dialog makes of it, to one mock.
import * as fc from 'fast-check';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isRoutineNote } from '../../../../../console/features/curl/notes.ts';
import { parseCurl } from '../../../../../console/features/curl/parse.ts';
import { planTool, type CurlPlan } from '../../../../../console/features/curl/plan.ts';
import { DEFAULT_CHOICES, listRequestValues } from '../../../../../console/features/curl/values.ts';
import { toDefinition, toToolFormValues } from '../../../../../console/features/editor/form-values.ts';
import { buildPatchFromCurl } from '../../../../../console/features/editor/from-curl.ts';
import { sendJson, startBackend, type ReceivedRequest } from '../../../../support/http.ts';
import { shouldSkipWithout } from '../../../../support/programs.ts';
import { getRunCount } from '../../../../support/property-runs.ts';
import { startTestServer } from '../../../../support/server.ts';
import { generateCommands } from './command-arbitraries.ts';
import { FILE_CONTENT, removeNamedDifferences } from './comparison.ts';
import { startShell, type Shell } from './shell.ts';
import { PLACEHOLDER_VALUES, readTable } from './table.ts';

const api = await startBackend((_, response) => sendJson(response, {}));
const server = await startTestServer({ env: { SYNCANIX_PRIVATE_HOSTS: api.host } });
const directory = mkdtempSync(join(tmpdir(), 'syncanix-curl-'));
writeFileSync(join(directory, 'upload.txt'), FILE_CONTENT);
writeFileSync(join(directory, 'headers.txt'), `X-From-File: ${FILE_CONTENT}\n`);
afterAll(async () => {
  await Promise.all([server.close(), api.close()]);
  rmSync(directory, { recursive: true });
});

let shell: Shell;

async function sendWithCurl(command: string): Promise<ReceivedRequest[]> {
  await shell.runCommand(command);
  return api.received.splice(0);
}

/** Accepts the dialog's defaults, and enters each secret that is a placeholder. */
function planWithDefaults(pastedText: string): CurlPlan {
  const curl = parseCurl(pastedText);
  const placeholderValues = listRequestValues(curl).filter(({ pastedText: text }) => text === undefined);
  const inputs = Object.fromEntries(placeholderValues.map(({ id }) => [id, PLACEHOLDER_VALUES]));
  return planTool(curl, { ...DEFAULT_CHOICES, inputs });
}

/** Fills in the editor as the dialog does, and saves the tool. Returns the arguments for a call. */
async function saveTool(plan: CurlPlan): Promise<object> {
  expect(plan.exposedSecrets).toEqual([]);
  if (plan.connection)
    await server.admin.put('/connections/pasted', { ...plan.connection, origins: [api.url] });
  const emptyValues = { ...toToolFormValues(), description: 'A pasted command.' };
  const values = { ...emptyValues, ...buildPatchFromCurl(emptyValues, plan, 'pasted', true) };
  const savedTool = await server.admin.put('/tools/pasted', { kind: 'http', ...toDefinition(values) });
  expect(JSON.stringify(savedTool)).not.toMatch(/q7Zt4Xw9|k3Jd8Hs5|m5Tq8Zr2|h4Kd8Sw2/);
  const args = values.parameters.map(({ name, type }) => {
    const text = PLACEHOLDER_VALUES[name]!;
    return [name, type === 'string' ? text : JSON.parse(text)];
  });
  return Object.fromEntries(args);
}

async function sendWithTool(args: object): Promise<ReceivedRequest> {
  const result = await server.admin.post('/tools/pasted/test', { args });
  expect(api.received, result.modelSees).toHaveLength(1);
  return api.received.pop()!;
}

/** Returns the codes of the notes, apart from the routine ones. */
async function expectSameRequest(pastedText: string, bashCommand: string): Promise<string[]> {
  const plan = planWithDefaults(pastedText);
  const codes = plan.notes.filter((note) => !isRoutineNote(note)).map(({ code }) => code);
  const [curlRequests, args] = await Promise.all([sendWithCurl(bashCommand), saveTool(plan)]);
  const { curl, tool } = removeNamedDifferences(curlRequests[0]!, await sendWithTool(args), plan.notes);
  expect(tool, pastedText).toEqual(curl);
  expect(curlRequests.length > 1).toBe(codes.includes('extra-request'));
  return codes.sort();
}

// No row depends on the database, so the PostgreSQL run does not repeat them.
describe.skipIf(shouldSkipWithout('curl', 'bash') || process.env.TEST_DATABASE_URL)(
  'a pasted command',
  () => {
    beforeAll(() => {
      // With no inherited proxy variables or .curlrc.
      const env = { PATH: process.env.PATH, HOME: directory, LC_ALL: 'C.UTF-8', ...PLACEHOLDER_VALUES };
      shell = startShell(directory, env);
      return () => shell.close();
    });

    test.each(readTable(api.host).map((row) => [row.title, row] as const))('%s', async (_, row) => {
      const { pastedText, bashCommand, noteCodes, refusalCode } = row;
      if (refusalCode)
        expect(() => parseCurl(pastedText)).toThrow(expect.objectContaining({ code: refusalCode }));
      else expect(await expectSameRequest(pastedText, bashCommand), pastedText).toEqual(noteCodes);
    });

    test('is sent as curl sends it, for any text in any quoting style', { timeout: 120_000 }, async () => {
      await fc.assert(
        fc.asyncProperty(generateCommands(api.url), async (command) => {
          expect(await expectSameRequest(command, command), command).toEqual([]);
        }),
        { seed: 1, numRuns: getRunCount(60) },
      );
    });

    test.each([
      '-X PUT -d a=1 -d b=2',
      '-d b=2 -d a=1',
      '-d a=1 -d b=2 -H X-Extra:1',
      '-d a=1 -d b=2 --url-query c=3',
      '-F a=1 -F b=2',
    ])('fails the comparison with the different command %s', async (otherOptions) => {
      const plan = planWithDefaults(`curl -k ${api.url} -d a=1 -d b=2 -H 'Host: shop.example'`);
      const [curlRequest] = await sendWithCurl(`curl ${api.url} ${otherOptions}`);
      const { curl, tool } = removeNamedDifferences(
        curlRequest!,
        await sendWithTool(await saveTool(plan)),
        plan.notes,
      );
      expect(tool).not.toEqual(curl);
    });
  },
);
