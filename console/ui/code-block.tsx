import { Copy } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Button } from './button.tsx';
import { showToast } from './toasts.tsx';
import { ExactText } from './value-view.tsx';

/** Focusable, so that the keyboard can scroll it. */
export const CodeBlock = ({ text }: { text: string }): JSX.Element => (
  <pre tabIndex={0}>
    <ExactText text={text} />
  </pre>
);

/** `noun` names the text in the button's label and the toast, such as "link". */
export function CopyableText({ text, noun }: { text: string; noun: string }): JSX.Element {
  const codeRef = useRef<HTMLElement>(null);
  function copyText(): void {
    // The Clipboard API is unavailable on plain HTTP, which a new installation often uses.
    getSelection()?.selectAllChildren(codeRef.current!);
    showToast(
      document.execCommand('copy') ? `Copied the ${noun}.` : 'It is selected: copy it with your keyboard.',
    );
  }
  return (
    <div class="copyable">
      <code ref={codeRef}>{text}</code>
      <Button icon={Copy} label={`Copy the ${noun}`} onClick={copyText}>
        Copy
      </Button>
    </div>
  );
}
