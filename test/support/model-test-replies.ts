import { createToolCallReply, type ScriptedReply } from './model.ts';

/** The replies with which a mock model passes the model test of the console and of `doctor`. */
export const MODEL_TEST_REPLIES: ScriptedReply[] = [
  createToolCallReply('get_test_code', { test: 'connection' }),
  'The code is 4721.',
  'It was 4721.',
];
