// English texts that load with the lazy chunk for the transcript's items.
export default {
  earlier: 'Earlier messages',
  latest: 'Go to the latest message',
  you: 'You',
  working: 'Working…',
};
