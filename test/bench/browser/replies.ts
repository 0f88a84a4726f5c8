import { setTimeout as sleep } from 'node:timers/promises';

const createTableRow = (index: number) =>
  `| Item ${index} | ${(index * 37) % 100} in stock | ships in ${1 + (index % 5)} days |\n`;
const TABLE_HEAD = '| Name | Stock | Shipping |\n| --- | --- | --- |\n';
const createCodeLine = (index: number) =>
  `const total${index} = price * ${index} + shipping(${index % 7});\n`;

const defineSection = (heading: string, first: string, second: string, items: string[]) => (index: number) =>
  `## ${heading} ${index}\n\n${first}\n\n${second}\n\n${items.map((item) => `- ${item}\n`).join('')}\n${items.map((item, index) => `${index + 1}. ${item}\n`).join('')}\n` +
  `\`\`\`js\n${createCodeLine(index)}${createCodeLine(index + 1)}\`\`\`\n\n${TABLE_HEAD}${createTableRow(index)}${createTableRow(index + 1)}\n`;

const createEnglishSection = defineSection(
  'Delivery options',
  'Orders placed before **noon** leave the same day, and most arrive within *three* working days of that.',
  'You can follow a parcel from `your account`, or read [our terms](/terms) for what happens if it is late.',
  ['Standard post to the door', 'Express courier by morning', 'Collection from a locker'],
);
const createHebrewSection = defineSection(
  'אפשרויות משלוח',
  'הזמנות שבוצעו לפני **הצהריים** יוצאות באותו יום, ורובן מגיעות בתוך *שלושה* ימי עסקים עם הקוד AB-1042.',
  'אפשר לעקוב אחרי החבילה מתוך `החשבון`, או לקרוא את [התנאים](/terms) למקרה של עיכוב במשלוח.',
  ['דואר רגיל עד הבית', 'שליח מהיר עד הבוקר', 'איסוף מתא חלוקה'],
);

const SHAPES = {
  mixed: { part: createEnglishSection, perPart: { rows: 3, blocks: 1 } },
  'right-to-left': { part: createHebrewSection, perPart: { rows: 3, blocks: 1 } },
  'one table': {
    head: TABLE_HEAD,
    part: createTableRow,
    perPart: { rows: 1, blocks: 0 },
    extra: { rows: 1, blocks: 0 },
  },
  'one code block': {
    head: '```js\n',
    tail: '```\n',
    part: createCodeLine,
    perPart: { rows: 0, blocks: 0 },
    extra: { rows: 0, blocks: 1 },
  },
};

export const LAST_WORD = 'Finished.';

/** Markdown of about this many 4-character deltas, and the table rows and code blocks that it must render as. */
export function createReply(shape: keyof typeof SHAPES, deltas: number) {
  const { head = '', tail = '', part, perPart, extra = { rows: 0, blocks: 0 } } = SHAPES[shape] as any;
  let [text, parts] = [head, 0];
  while (text.length < deltas * 4) text += part(++parts);
  return {
    text: `${text}${tail}\n${LAST_WORD}`,
    rows: perPart.rows * parts + extra.rows,
    blocks: perPart.blocks * parts + extra.blocks,
  };
}

/** Schedules each delta from the start time, so that a late timer does not slow the stream. */
export async function* streamAtRate(text: string, perSecond: number, onEnd: () => void) {
  const startedAt = performance.now();
  for (let index = 0; index < text.length; index += 4) {
    const delayMs = startedAt + (index / 4 / perSecond) * 1000 - performance.now();
    if (delayMs > 0) await sleep(delayMs);
    yield text.slice(index, index + 4);
  }
  onEnd();
}
