// English texts that load with the lazy chunk for the conversation list.
export default {
  history_empty: 'No conversations yet. Send a message to start one.',
};
