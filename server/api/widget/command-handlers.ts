import type { Command } from '../../../protocol/wire/commands.ts';
import type { Reply, replySchemas } from '../../../protocol/wire/replies.ts';
import type { Caller } from '../../conversations/visitors/visitors.ts';

/** The commands that get a JSON reply: all but `events`. */
type JsonCommandName = keyof typeof replySchemas;

/** One handler for each command in `Names`. The router has parsed the command and authenticated the caller. */
export type CommandHandlers<Names extends JsonCommandName = JsonCommandName> = {
  [Name in Names]: (command: Command<Name>, caller: Caller) => Promise<Reply<Name>>;
};
