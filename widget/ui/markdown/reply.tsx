import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useUi, type Ui } from '../context/context.ts';
import { createCopyButton } from './copy-button.ts';
import linkCss from './link-dialog.css?inline';
import replyCss from './reply.css?inline';
import { LinkDialog } from './link-dialog.tsx';
import { enableKnownLinks, getGuardedUrl } from './links.ts';
import { createMarkdownWriter, type WriteMarkdown } from './writer.ts';

export { default as english } from '../texts/en-replies.ts';
export const css = [replyCss, linkCss];

/** Characters of a reply that are announced to a screen reader. The rest stays readable in the transcript. */
const MAX_ANNOUNCEMENT_LENGTH = 3000;

/** Returns the text with a space between blocks. `innerText` would force a layout. */
function getAnnouncementText(root: HTMLElement) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let text = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (text.length > MAX_ANNOUNCEMENT_LENGTH) return `${text}…`;
    text += node.nodeValue ?? (/^(P|H3|TD|TH|BR|DIV|PRE)$/.test(node.nodeName) ? ' ' : '');
  }
  return text;
}

/** Returns a function that renders a growing text incrementally. It restarts if earlier text is retracted. */
function createReplyRenderer(ui: Ui) {
  let write: WriteMarkdown | undefined;
  let renderedText = '';
  return (root: HTMLElement, text: string, isComplete: boolean) => {
    if (!write || !text.startsWith(renderedText)) {
      root.replaceChildren();
      renderedText = '';
      write = createMarkdownWriter(root, (header) =>
        header.append(
          createCopyButton(ui, ui.t('copy_code'), () => header.nextSibling!.textContent!.slice(0, -1)),
        ),
      );
    }
    write(text.slice(renderedText.length), isComplete);
    renderedText = text;
    if (!isComplete) return;
    root.append(createCopyButton(ui, ui.t('copy'), () => text));
    write = undefined;
  };
}

interface ReplyProps {
  text?: string;
  /** The server sends them with the final `text`. */
  knownLinks?: string[];
  isLive: boolean;
}

/** Renders `text` as Markdown. Without `text` it renders `chat.streaming`, and keeps those nodes once `text` is set. */
export function Reply({ text, knownLinks = [], isLive }: ReplyProps): JSX.Element {
  const ui = useUi();
  const rootRef = useRef<HTMLDivElement>(null);
  const [reviewedUrl, setReviewedUrl] = useState<URL>();
  // Copy buttons are labelled at creation, so a language change rebuilds the reply.
  const renderText = useMemo(() => createReplyRenderer(ui), [ui.t('copy')]);

  useLayoutEffect(() => {
    if (text !== undefined) {
      renderText(rootRef.current!, text, true);
      enableKnownLinks(rootRef.current!, knownLinks);
      return;
    }
    const streamingId = ui.chat.streaming.peek()?.id;
    return ui.chat.streaming.subscribe((reply) => {
      if (reply && reply.id === streamingId) renderText(rootRef.current!, reply.text, false);
    });
  }, [text, renderText]);

  useLayoutEffect(() => {
    if (isLive && text) ui.announce(getAnnouncementText(rootRef.current!).replace(/\s+/g, ' ').trim());
  }, [text]);

  function reviewLink(event: Event) {
    const url = getGuardedUrl(event.target as Element);
    if (!url) return;
    event.preventDefault();
    setReviewedUrl(url);
  }

  return (
    <>
      <div
        ref={rootRef}
        class="reply"
        part="reply"
        role="article"
        aria-label={ui.t('title')}
        onClick={reviewLink}
        onKeyDown={(event) => {
          if (event.key === 'Enter' || event.key === ' ') reviewLink(event);
        }}
      />
      {reviewedUrl && <LinkDialog url={reviewedUrl} onClose={() => setReviewedUrl(undefined)} />}
    </>
  );
}
