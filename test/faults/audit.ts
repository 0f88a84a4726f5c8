import pg from 'pg';
import { isOpenState } from '../../protocol/calls.ts';
import { parseCallRow } from '../../server/conversations/calls/stored-call.ts';
import { waitUntil } from '../support/wait.ts';
import { checkArgumentPolicy, countArgumentPolicyCases } from './argument-policy.ts';
import { getReplacedSchema } from './restore.ts';
import type { FaultEnvironment } from './environment.ts';

const SETTLE_TIMEOUT_MS = 90_000;

/** Compares the database with what the backend and the visitors saw. Returns each violated invariant, and the counts. */
export async function checkInvariants({ record, databaseUrl }: FaultEnvironment) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const queryRows = async (query: string) => (await client.query(query)).rows;
  const listUnfinishedRows = () =>
    queryRows(
      'select id from calls where expires_at is not null union all select id from conversations where wake_at is not null',
    );
  await waitUntil(async () => !(await listUnfinishedRows()).length, SETTLE_TIMEOUT_MS).catch(() => {});
  const unfinishedRows = await listUnfinishedRows();
  // What a restore replaced counts too: it was true, and acknowledged, until then.
  const schemas = [
    ...Array.from({ length: record.faults.restores }, (_, index) => getReplacedSchema(index)),
    'public',
  ];
  const readAllSchemas = (columns: string, table: string) =>
    queryRows(
      `${schemas.map((schema, index) => `select ${columns}, ${index} as era from ${schema}.${table}`).join(' union all ')} order by era`,
    );
  const versions = (await readAllSchemas('*', 'calls')).map((row) => ({
    ...parseCallRow(row),
    mark: JSON.parse(parseCallRow(row).argsJson).mark,
    era: row.era,
    isReplaced: row.era < record.faults.restores,
  }));
  const versionsById = Map.groupBy(versions, ({ id }) => id);
  const calls = [...versionsById.values()].map((history) => history.at(-1));
  const entries = new Set(
    (await readAllSchemas('conversation_id, id', 'entries')).map((row) => `${row.conversation_id} ${row.id}`),
  );
  await client.end();

  const violations = unfinishedRows.map(({ id }) => `Never finished: ${id}`);
  const callsByMark = new Map(calls.map((call) => [call.mark, call]));
  if (callsByMark.size < calls.length) violations.push('A call was proposed twice.');

  const executedMarks = new Set<string>();
  for (const { mark, at } of record.runs) {
    const call = callsByMark.get(mark);
    if (executedMarks.has(mark)) violations.push(`Ran twice: ${mark}`);
    executedMarks.add(mark);
    const startedStates = ['succeeded', 'unknown', 'failed', ...(call?.isReplaced ? ['running'] : [])];
    if (!call || !startedStates.includes(call.state))
      violations.push(`Ran, but is recorded as ${call?.state}: ${mark}`);
    const requiredAnswer = call?.toolName.endsWith('_visitor')
      ? 'confirm'
      : call?.toolName.endsWith('_staff')
        ? 'approve'
        : undefined;
    if (requiredAnswer && record.answers.get(mark) !== requiredAnswer)
      violations.push(`Ran without its approval: ${mark}`);
    // Requested after the switch was saved, and executed before the request to turn it off was sent.
    const isDuringBan = ({ setting, from, to }) =>
      (setting === 'paused' || call?.kind === 'ability') && from < record.requestTimes.get(mark) && at < to;
    if (record.bans.some(isDuringBan)) violations.push(`Ran against policy: ${mark}`);
  }

  for (const { id, mark, state, isReplaced } of calls) {
    if (isOpenState(state) && !isReplaced) violations.push(`Still ${state}: ${mark}`);
    if (state === 'succeeded' && !executedMarks.has(mark))
      violations.push(`Recorded as a success, but never ran: ${mark}`);
    if (state === 'failed' && executedMarks.has(mark))
      violations.push(`Recorded as a failure, but ran: ${mark}`);
    const answer = record.acknowledged.decisions.get(id);
    const expected = { confirm: 'ready', approve: 'ready', decline: 'declined', reject: 'denied' }[answer];
    // A call that moved to staff has a decision of the visitor too.
    const isVisitorAnswer = answer === 'confirm' || answer === 'decline';
    const isDecision = ({ state, by }) =>
      state === expected && by !== 'policy' && (by === 'visitor') === isVisitorAnswer;
    if (answer && !versionsById.get(id).some(({ transitions }) => transitions.some(isDecision)))
      violations.push(`An acknowledged "${answer}" was lost: ${mark}`);
  }
  for (const id of record.acknowledged.decisions.keys())
    if (!versionsById.has(id)) violations.push(`A decided call was lost: ${id}`);
  for (const { conversation, id } of record.acknowledged.messages)
    if (!entries.has(`${conversation} ${id}`)) violations.push(`An acknowledged message was lost: ${id}`);

  for (const eraCalls of Map.groupBy(versions, ({ era }) => era).values())
    violations.push(...checkArgumentPolicy(record, eraCalls));

  const states = {};
  for (const { state } of calls.filter(({ isReplaced }) => !isReplaced))
    states[state] = (states[state] ?? 0) + 1;
  return {
    violations,
    calls: calls.length,
    inBrowser: calls.filter(({ mark }) => mark.startsWith('b')).length,
    ran: executedMarks.size,
    endedByRestore: calls.filter((call) => call.transitions.some(({ reason }) => reason === 'restored'))
      .length,
    lostByRestore: calls.filter(({ isReplaced }) => isReplaced).length,
    argumentPolicy: countArgumentPolicyCases(calls),
    states,
  };
}
