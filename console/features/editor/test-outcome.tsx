import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TestResult } from '../../../protocol/admin/tool-tests.ts';
import type { OutputMapping } from '../../../tool-runtime/replies/content.ts';
import { resolvePaths } from '../../../tool-runtime/replies/mapping.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { formatNumber } from '../../ui/format.ts';
import { formatIfJson } from '../../ui/json.ts';
import { ExactText } from '../../ui/value-view.tsx';
import { CallStateBadge } from '../activity/call-state.tsx';
import { CauseNotice } from '../activity/cause-notice.tsx';
import { MappingWarnings } from './mapping-warnings.tsx';
import {
  isPathMapped,
  listEffectiveErrorPaths,
  listHiddenPagingPaths,
  listResponseFields,
  toggleOutputPath,
} from './response-fields.ts';
import { parseTestResponse } from './test-response.ts';

interface TestOutcomeProps {
  result: TestResult;
  isMcp: boolean;
  mapping: Required<OutputMapping>;
  /** Whether `mapping` has changed since the test. It is then applied locally, with no new request. */
  isRemapped: boolean;
  /** Paths from the response schema. One that this response lacks is optional, and not misspelt. */
  schemaPaths?: string[];
  onOutputChange(paths: string[]): void;
  onErrorOutputChange(paths: string[]): void;
}

const MAX_FIELDS = 500;

const formatHttpMessage = (
  startLine: string,
  { headers, body }: { headers: Record<string, string>; body: string | null },
): string =>
  [startLine, ...Object.entries(headers).map((pair) => pair.join(': ')), '', formatIfJson(body)]
    .join('\n')
    .trim();

export function TestOutcome({
  result,
  isMcp,
  mapping,
  isRemapped,
  schemaPaths = [],
  onOutputChange,
  onErrorOutputChange,
}: TestOutcomeProps): JSX.Element {
  const { request, response } = result;
  const parsedResponse = useMemo(() => parseTestResponse(result, isMcp), [result]);
  const fields = useMemo(() => listResponseFields([parsedResponse.value]), [parsedResponse]);
  const modelText = isRemapped ? parsedResponse.applyMapping(mapping) : result.modelSees;
  const { value, isError } = parsedResponse;
  const paths =
    isError && mapping.errorOutput.length
      ? listEffectiveErrorPaths(value, mapping.errorOutput)
      : resolvePaths(value, mapping.output);
  const unmatchedPaths = isRemapped
    ? parsedResponse.listUnmatchedPaths(mapping.output)
    : result.unmatchedPaths;
  const onPathsChange = isError ? onErrorOutputChange : onOutputChange;
  const rawResponse = response && (
    <CodeBlock text={formatHttpMessage(`Status ${response.status}`, response)} />
  );

  return (
    <>
      <p class="row" role="status">
        <CallStateBadge state={result.state} />
        <span class="muted">
          {response && `Status ${response.status} · `}
          {formatNumber(Math.round(result.ms))} ms
        </span>
      </p>
      <CauseNotice cause={result.cause} />
      <div class="outcome">
        <section aria-label="Request sent">
          <h3>Request</h3>
          {request ? (
            <CodeBlock text={formatHttpMessage(`${request.method} ${request.url}`, request)} />
          ) : (
            <i>None was sent.</i>
          )}
        </section>
        <section aria-label="Response">
          <h3>Response {fields.length > 0 && <span class="muted">· tick what the model may see</span>}</h3>
          {fields.length ? (
            <>
              <div class="response-fields">
                {fields.slice(0, MAX_FIELDS).map(({ path, key, depth, sample }) => (
                  <label style={{ '--depth': depth }}>
                    <input
                      type="checkbox"
                      aria-label={path}
                      checked={isPathMapped(paths, path)}
                      onChange={(event) =>
                        onPathsChange(toggleOutputPath(paths, fields, path, event.currentTarget.checked))
                      }
                    />
                    <ExactText text={key} />
                    <span class="muted truncated">
                      <ExactText text={sample} />
                    </span>
                  </label>
                ))}
              </div>
              <details>
                <summary>The whole response</summary>
                {rawResponse}
              </details>
            </>
          ) : (
            (rawResponse ?? <i>None came.</i>)
          )}
        </section>
        <section aria-label="What the model sees">
          <h3>What the model sees</h3>
          {modelText === undefined ? (
            <i>Run the test again to see it with this mapping.</i>
          ) : (
            <CodeBlock text={formatIfJson(modelText)} />
          )}
        </section>
      </div>
      <MappingWarnings
        unmatchedPaths={unmatchedPaths?.filter((path) => !schemaPaths.includes(path)) ?? []}
        hiddenPagingPaths={isError ? [] : listHiddenPagingPaths(paths, fields)}
      />
    </>
  );
}
