// Reads test/fixtures/curl. A row starts with `== identical`, `== NOTE_CODES` or `== refused CODE`, and then has the
// pasted text. Where bash can't run that text, `-- equivalent` introduces a command with the arguments that it means.
// For cmd.txt, those were derived from the quoting rules of cmd.exe and the Microsoft C runtime, not by running them.
import { readdirSync, readFileSync } from 'node:fs';

const TABLE_DIRECTORY = new URL('../../../../fixtures/curl/', import.meta.url);

export interface TableRow {
  title: string;
  pastedText: string;
  bashCommand: string;
  noteCodes: string[];
  refusalCode?: string;
}

/** What each placeholder stands for: as a variable for bash, and as an argument or a secret for the tool. */
export const PLACEHOLDER_VALUES: Record<string, string> = {
  API_TOKEN: 'm5Tq8Zr2Xc7Lk4Wd',
  ACCESS_TOKEN: 'b8Ny3Gf6Vs9Jp2Qh',
  YOUR_API_KEY: 'c2Hw7Dk5Rt8Mz3Fx',
  YOUR_TOKEN: 'g6Ps4Lb9Yn2Cv7Kj',
  api_key: 'r9Xf3Wm6Tz8Bq5Nd',
  BOT_TOKEN: '123456:h4Kd8Sw2Qm7Zx5Vb9Lt3',
  STORE_ID: 'store7',
  PROJECT_ID: 'shop',
  SINCE: '2026-01-01',
  COUNT: '3',
  ORDER: '{"id":7}',
  id: '42',
  order_id: '7',
  lat: '52.5',
  owner: 'ada',
  uname: 'Linux',
};

/** The table's placeholders that bash would not expand, and their names. */
const DOCUMENTATION_PLACEHOLDERS: [text: string | RegExp, name: string][] = [
  [/\{\{id\}\}|\{id\}|(?<=["=])<id>|(?<=\/):id/g, 'id'],
  [/\{\{SINCE\}\}|\$\{SINCE\}/g, 'SINCE'],
  [/\{\{API_TOKEN\}\}|\$\{API_TOKEN\}/g, 'API_TOKEN'],
  [/[{<]lat[>}]/g, 'lat'],
  [/[{<]api_key[>}]/g, 'api_key'],
  [/\{owner\}|<string>/g, 'owner'],
  [/(?<=store-)\$STORE_ID/g, 'STORE_ID'],
  ['<order-id>', 'order_id'],
  ['<YOUR-TOKEN>', 'YOUR_TOKEN'],
  ['YOUR_API_KEY', 'YOUR_API_KEY'],
  ['PROJECT_ID', 'PROJECT_ID'],
  ['ACCESS_TOKEN', 'ACCESS_TOKEN'],
];

const fillPlaceholders = (command: string): string =>
  DOCUMENTATION_PLACEHOLDERS.reduce(
    (filled, [text, name]) => filled.replaceAll(text, PLACEHOLDER_VALUES[name]!),
    command,
  );

/** Every URL of a row that is not refused is on the host `api.test`, which `mockHost` replaces. */
export function readTable(mockHost: string): TableRow[] {
  return readdirSync(TABLE_DIRECTORY).flatMap((file) =>
    readFileSync(new URL(file, TABLE_DIRECTORY), 'utf8')
      .replace(/https(:\/\/[^\s/]*api\.test)/g, 'http$1')
      .replaceAll('api.test', mockHost)
      .split(/^== /m)
      .slice(1)
      .map((rowText, index) => {
        const [, outcome = '', text = ''] = /^(.*?)\n(.*)\n$/s.exec(rowText)!;
        const [pastedText = '', equivalent] = text.split('\n-- equivalent\n');
        const [firstWord, refusalCode] = outcome.split(' ');
        return {
          title: `${file} row ${index + 1}: ${outcome}`,
          pastedText,
          bashCommand: equivalent ?? fillPlaceholders(pastedText),
          noteCodes: firstWord === 'identical' ? [] : outcome.split(' '),
          refusalCode: firstWord === 'refused' ? refusalCode : undefined,
        };
      }),
  );
}
