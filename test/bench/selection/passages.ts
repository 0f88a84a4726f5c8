// The keyword search on prose: XQuAD's questions over its paragraphs.
import { extractTerms } from '../../../server/platform/text-search/terms.ts';
import { createTextIndex } from '../../../server/platform/text-search/text-index.ts';
import { formatNumber, options, reportFigure } from '../figures.ts';
import { readDataFile } from './request-sets.ts';

interface Paragraph {
  context: string;
  qas: { question: string }[];
}

const LANGUAGES = { English: 'en', German: 'de', Chinese: 'zh' };
const RESULT_COUNT = 6;

/** Returns the percentage of questions whose paragraph is among the results. */
function measureRecall(paragraphs: Paragraph[]): number {
  const index = createTextIndex<Paragraph, 'text'>({
    fields: { text: { weight: 1, lengthNormalization: 0.75 } },
    compareDocuments: (a, b) => a.context.localeCompare(b.context),
  });
  for (const paragraph of paragraphs) index.add(paragraph, { text: extractTerms(paragraph.context) });
  const outcomes = paragraphs.flatMap((paragraph) =>
    paragraph.qas.map(({ question }) => {
      const terms = [...new Set(extractTerms(question))].map((term) => ({ term }));
      return index.search({ terms, limit: RESULT_COUNT }).some(({ document }) => document === paragraph);
    }),
  );
  return (100 * outcomes.filter(Boolean).length) / outcomes.length;
}

export function measurePassageSearch() {
  for (const [language, code] of Object.entries(LANGUAGES)) {
    const fileName = `xquad.${code}.json`;
    const json = readDataFile(options.xquad, fileName);
    if (!json) {
      console.log(`Skipped XQuAD in ${language}: it needs ${fileName} in --xquad.`);
      continue;
    }
    const articles: { paragraphs: Paragraph[] }[] = JSON.parse(json).data;
    reportFigure({
      measure: `Answer's paragraph in the top ${RESULT_COUNT} by keywords, XQuAD in ${language}`,
      result: `${formatNumber(measureRecall(articles.flatMap(({ paragraphs }) => paragraphs)))}%`,
    });
  }
}
