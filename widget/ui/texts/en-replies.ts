// English texts that load with the lazy chunk for Markdown replies.
export default {
  copy: 'Copy',
  copy_code: 'Copy code',
  copied: 'Copied',
  link_question: 'Open this link?',
  link_warning: 'This address has not been verified. Opening it sends everything in it to:',
  link_open: 'Open',
  link_cancel: 'Don’t open',
};
