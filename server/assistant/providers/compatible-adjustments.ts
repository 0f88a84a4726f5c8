// Services that speak Chat Completions disagree about a few fields, and a URL does not tell which service is behind it.
// Each names the field when it rejects a request, so the request is adjusted and sent again.
import type { JsonObject } from '../../../protocol/json.ts';

interface ChatMessage extends JsonObject {
  role: string;
  tool_calls?: JsonObject[];
}

interface ChatRequest extends JsonObject {
  messages?: ChatMessage[];
}

interface Adjustment {
  /** The error response must match all of them. */
  patterns: RegExp[];
  /** Set if the cause is in one conversation, so that other requests must not be adjusted. */
  isForOneRequest?: boolean;
  apply(request: ChatRequest): void;
}

const REJECTION_STATUSES = [400, 422];
const MAX_INSPECTED_LENGTH = 4_000;
const UNSUPPORTED = /unsupported|not (supported|permitted|allowed)|extra_forbidden|unknown|unrecognized/i;

/** The signature that Gemini documents for a tool call that it did not make. */
const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';

const listReplies = ({ messages = [] }: ChatRequest): ChatMessage[] =>
  messages.filter(({ role }) => role === 'assistant');

function removeReasoning(request: ChatRequest): void {
  for (const message of listReplies(request)) {
    delete message.reasoning;
    delete message.reasoning_content;
    delete message.reasoning_details;
    if (Array.isArray(message.content))
      message.content = (message.content as JsonObject[]).find(({ type }) => type === 'text')?.text ?? '';
  }
}

const ADJUSTMENTS: Adjustment[] = [
  {
    // DeepSeek and Kimi require the field even in a reply that another model wrote, and reject an empty string.
    patterns: [/reasoning_content/, /missing|must (be passed back|include)/i],
    apply(request) {
      for (const message of listReplies(request)) message.reasoning_content ??= ' ';
    },
  },
  {
    // Gemini 3 through OpenRouter, which wraps the error with the upstream's name.
    patterns: [/thought_signature/, /missing/i, /provider_name/],
    apply(request) {
      for (const message of listReplies(request)) {
        const id = message.tool_calls?.[0]?.id;
        const detail = {
          type: 'reasoning.encrypted',
          id,
          data: PLACEHOLDER_SIGNATURE,
          format: 'google-gemini-v1',
        };
        if (id) message.reasoning_details ??= [detail];
      }
    },
  },
  {
    // Gemini 3 at its own endpoint. Only the first call of a step is signed.
    patterns: [/thought_signature/, /missing/i],
    apply(request) {
      for (const { tool_calls: [firstCall] = [] } of listReplies(request))
        if (firstCall) firstCall.extra_content ??= { google: { thought_signature: PLACEHOLDER_SIGNATURE } };
    },
  },
  // A router can send a conversation to another upstream than the one that signed its reasoning.
  {
    patterns: [/signature|encrypted/i, /invalid|corrupt|not valid/i],
    isForOneRequest: true,
    apply: removeReasoning,
  },
  { patterns: [/reasoning|thinking/, UNSUPPORTED], apply: removeReasoning },
  {
    // Mistral rejects unknown fields, and reports usage without this one.
    patterns: [/stream_options/],
    apply(request) {
      delete request.stream_options;
    },
  },
  {
    // OpenAI's reasoning models, also on Azure.
    patterns: [/max_completion_tokens/, UNSUPPORTED],
    apply(request) {
      request.max_completion_tokens ??= request.max_tokens;
      delete request.max_tokens;
    },
  },
];

function adjustBody(body: string, adjustments: Iterable<Adjustment>): string {
  let request: ChatRequest | undefined;
  for (const adjustment of adjustments) adjustment.apply((request ??= JSON.parse(body) as ChatRequest));
  return request ? JSON.stringify(request) : body;
}

/**
 * Wraps `baseFetch` to retry a rejected request, once for each adjustment that the error calls for. An error can quote
 * a visitor's text, so an adjustment is kept for later requests only if it changed the body and the retry succeeded.
 */
export function createAdjustingFetch(baseFetch: typeof fetch): typeof fetch {
  const keptAdjustments = new Set<Adjustment>();

  return async (url, init) => {
    const adjustments = new Set(keptAdjustments);
    let body = adjustBody(init?.body as string, adjustments);
    for (;;) {
      const response = await baseFetch(url, { ...init, body });
      if (response.ok)
        for (const adjustment of adjustments)
          if (!adjustment.isForOneRequest) keptAdjustments.add(adjustment);
      if (!REJECTION_STATUSES.includes(response.status)) return response;

      const errorText = await response.text();
      const inspectedText = errorText.slice(0, MAX_INSPECTED_LENGTH);
      const rejectedBody = body;
      const adjustment = ADJUSTMENTS.find(
        (candidate) =>
          !adjustments.has(candidate) &&
          candidate.patterns.every((pattern) => pattern.test(inspectedText)) &&
          adjustBody(rejectedBody, [candidate]) !== rejectedBody,
      );
      if (!adjustment) return new Response(errorText, response);
      adjustments.add(adjustment);
      body = adjustBody(body, [adjustment]);
    }
  };
}
