import type { JSX } from 'preact';
import { splitHiddenCharacters } from '../../../protocol/display/hidden-text.ts';

/** Renders untrusted text so that it can't be spoofed: bidi-isolated, with hidden characters as code points. */
export const ExactText = ({ text }: { text: string }): JSX.Element => (
  <bdi class="exact">
    {splitHiddenCharacters(text).map((part, index) => (index % 2 ? <mark dir="ltr">{part}</mark> : part))}
  </bdi>
);
