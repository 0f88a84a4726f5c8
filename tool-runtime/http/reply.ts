import type { ResultFacts } from '../../protocol/calls.ts';
import type { RequestChannel } from '../relay/channel.ts';
import type { HttpToolRequest } from '../relay/tool-request.ts';
import type { ResponseBody } from '../replies/body.ts';
import { selectJsonContent, type ReplyContent } from '../replies/content.ts';
import { listUnmatchedPaths } from '../replies/mapping.ts';
import { selectTextContent } from '../replies/text-content.ts';
import { readPageFacts } from './pagination/page-facts.ts';

const UNDECODABLE_REMARK = 'Each � stands for bytes that are not valid in the reply’s character encoding.';

/** Returns the data and the facts of a response. The caller masks them. */
export async function readReplyContent(
  { ok, headers }: Response,
  body: ResponseBody,
  { request, output, errorOutput, isGraphQl, argumentSlots = [] }: HttpToolRequest,
  channel: RequestChannel,
): Promise<ReplyContent> {
  const { jsonReply } = body;
  channel.recordWork?.(body.text.length);
  const mapping = { output, errorOutput };
  const content = jsonReply
    ? selectJsonContent(jsonReply, { ...mapping, isError: !ok, isGraphQl })
    : await selectTextContent(body, mapping, !ok, channel);
  const value = jsonReply?.value;
  if (channel.trace && ok && jsonReply && content.fault !== 'rejected')
    channel.trace.unmatchedPaths = listUnmatchedPaths(value, output);
  if (!ok || content.fault === 'rejected' || content.fault === 'broken') return content;

  const itemCount = Array.isArray(value) ? value.length : undefined;
  const facts: ResultFacts = {
    ...content.facts,
    ...readPageFacts({ headers, url: request.url, slots: argumentSlots, itemCount }),
    ...(content.result?.includes('\ufffd') && { remark: UNDECODABLE_REMARK }),
  };
  return { ...content, facts };
}
