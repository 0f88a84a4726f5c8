import { z } from 'zod';
import { OUTCOME_STATES } from '../calls.ts';
import { JsonObjectSchema } from '../tools/governance.ts';
import { ResultFactsSchema } from '../wire/result-facts.ts';
import { HttpUrl } from './urls.ts';

/** `POST /api/tools/:name/test`. It sends a real request, whatever the tool's switch, mode and rule. */
export const TestRequest = z.strictObject({
  args: JsonObjectSchema.default({}),
  /** The value of `{{user.id}}`. */
  user: z.string().min(1).max(255).optional(),
  /** The values of `{{user.claims.NAME}}`, as in a token's payload. */
  claims: JsonObjectSchema.optional(),
  /** A visitor's JWT, for a tool with `forwardToken`. */
  token: z
    .string()
    .trim()
    .regex(/^[!-~]{1,16000}$/, 'Must be a JWT')
    .optional(),
  /** A definition to test instead of the saved one, in the format of PUT. */
  tool: JsonObjectSchema.optional(),
});
export type TestRequest = z.infer<typeof TestRequest>;

const httpMessageFields = { headers: z.record(z.string(), z.string()), body: z.string().nullable() };

/** Secrets are masked throughout. */
export const TestResult = z.object({
  /** Null if the request could not be built. */
  request: z.object({ method: z.string(), url: z.string(), ...httpMessageFields }).nullable(),
  /** Before output mapping. Null if there was no response. */
  response: z.object({ status: z.int(), ...httpMessageFields }).nullable(),
  state: z.enum(OUTCOME_STATES),
  modelSees: z.string(),
  /** Why a request failed, with the connections and hosts that `modelSees` leaves out. */
  cause: z.string().optional(),
  /** The paths of `output` that match nothing in a successful JSON response. */
  unmatchedPaths: z.array(z.string()).optional(),
  /** What the response's status and headers say about the result. */
  facts: ResultFactsSchema.pick({ httpStatus: true, totalCount: true, nextPage: true }).optional(),
  /** The length to which a result is fitted for the model. */
  resultCharacters: z.int().optional(),
  ms: z.number(),
});
export type TestResult = z.infer<typeof TestResult>;

/** `POST /api/tools/:name/browser-test`, for a tool whose test answered 409 `needs_browser`. */
export const BrowserTestRequest = TestRequest.extend({
  /** A page of the site that has the widget. */
  page: HttpUrl,
});

/** Also what `GET /api/browser-tests/:id` answers. */
export const BrowserTest = z.object({
  id: z.string(),
  state: z.enum(['waiting', 'running', 'done', 'expired']),
  /** Given once, on creation. It works only when opened from the console, as a link with `referrerpolicy="origin"`. */
  url: z.string().optional(),
  result: TestResult.nullable(),
});
export type BrowserTest = z.infer<typeof BrowserTest>;
