import { addLeafContent, type CodeHeaderCallback } from './blocks.ts';
import { enterContainers } from './containers.ts';
import { createLineBuilder, type ParserState } from './line-builder.ts';

/** A longer line is split at its next sentence end, which bounds the parsing work per delta. */
const LONG_LINE_LENGTH = 2000;
/** A partial line of syntax characters only is ambiguous, so it is not rendered yet. */
const AMBIGUOUS_PREFIX_PATTERN = /^[\s>#*_+`~|:\d.)-]*$/;

/** Appends `delta` to the text. `isComplete` is true for the last call. */
export type WriteMarkdown = (delta: string, isComplete: boolean) => void;

/**
 * Renders streamed Markdown into `root`. Each complete line is parsed once; the partial last line is rendered
 * provisionally and removed on the next call. The resulting DOM is independent of how the text was split.
 */
export function createMarkdownWriter(root: HTMLElement, onCodeHeader: CodeHeaderCallback): WriteMarkdown {
  let state: ParserState = { containers: [], segmentLineCount: 0 };
  let pendingLine = '';
  let provisionalNodes: ChildNode[] = [];

  function addLine(source: string, isPartial = false) {
    // Leading tabs are kept in a code block, and expanded to spaces elsewhere.
    const text =
      state.leaf?.type === 'code'
        ? source
        : source.replace(/^\s+/, (space) => space.replaceAll('\t', '    '));
    const line = createLineBuilder(root, state, isPartial);
    const leaf = addLeafContent(
      line,
      enterContainers(line, state.containers, text.replace(/\r$/, '')),
      onCodeHeader,
    );
    if (isPartial) provisionalNodes = line.addedNodes;
    else state = { ...line.state, leaf };
  }

  /** Adds the leading sentences of a line longer than LONG_LINE_LENGTH, and returns the remainder. */
  function flushLongLine(line: string) {
    while (line.length > LONG_LINE_LENGTH && state.leaf?.type !== 'code' && !/^ *\|/.test(line)) {
      const sentenceEndOffset = line.slice(LONG_LINE_LENGTH, LONG_LINE_LENGTH * 2).search(/[.!?] |。/);
      if (sentenceEndOffset < 0 && line.length <= LONG_LINE_LENGTH * 2) break;
      const splitIndex =
        sentenceEndOffset < 0
          ? line.lastIndexOf(' ', LONG_LINE_LENGTH * 2) + 1 || LONG_LINE_LENGTH * 2
          : LONG_LINE_LENGTH + sentenceEndOffset + 1;
      addLine(line.slice(0, splitIndex));
      addLine('');
      line = line.slice(splitIndex);
    }
    return line;
  }

  return (delta, isComplete) => {
    for (const node of provisionalNodes) node.remove();
    provisionalNodes = [];
    const lines = (pendingLine + delta).split('\n');
    pendingLine = lines.pop()!;
    for (const line of lines) addLine(flushLongLine(line));
    pendingLine = flushLongLine(pendingLine);
    if (isComplete ? pendingLine : !AMBIGUOUS_PREFIX_PATTERN.test(pendingLine))
      addLine(pendingLine, !isComplete);
  };
}
