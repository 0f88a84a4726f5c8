import type { Role } from './suite.ts';

export interface ExpectedFailure {
  /** `not applicable` if the scenario needs a feature that Syncanix does not offer. */
  outcome: 'not applicable' | 'failed';
  reason: string;
  /** Each is `SCENARIO`, or `SCENARIO:CHECK` if the scenario's other checks must pass. */
  entries: string[];
}

const markNotApplicable = (reason: string, entries: string[]): ExpectedFailure => ({
  outcome: 'not applicable',
  reason,
  entries,
});

export const EXPECTED_FAILURES: Record<Role, ExpectedFailure[]> = {
  client: [
    markNotApplicable(
      'Syncanix answers no elicitation from an MCP server, and does not declare that capability.',
      [
        'elicitation-sep1034-client-defaults',
        'sep-2322-client-request-state:sep-2322-client-request-state-echoed',
        'sep-2322-client-request-state:sep-2322-client-jsonrpc-id-different',
        'sep-2322-client-request-state:sep-2322-client-no-state-omitted',
      ],
    ),
    markNotApplicable('These optional extensions of authorization are not implemented.', [
      'auth/client-credentials-jwt',
      'auth/enterprise-managed-authorization',
      'auth/dpop',
      'auth/dpop-nonce',
      'auth/wif-jwt-bearer',
    ]),
  ],
  server: [
    markNotApplicable('/mcp declares only tools: no resources, prompts, completions or logging.', [
      'resources-list',
      'resources-read-text',
      'resources-read-binary',
      'resources-templates-read',
      'resources-subscribe',
      'resources-unsubscribe',
      'sep-2164-resource-not-found',
      'prompts-list',
      'prompts-get-simple',
      'prompts-get-with-args',
      'prompts-get-embedded-resource',
      'prompts-get-with-image',
      'input-required-result-non-tool-request',
      'completion-complete',
      'logging-set-level',
      'tools-call-with-logging',
      'caching:sep-2549-prompts-list-caching-hints',
      'caching:sep-2549-resources-list-caching-hints',
      'caching:sep-2549-resources-templates-list-caching-hints',
    ]),
    markNotApplicable('A catalog tool returns one text result, and reports no progress.', [
      'tools-call-image',
      'tools-call-audio',
      'tools-call-embedded-resource',
      'tools-call-mixed-content',
      'tools-call-with-progress',
    ]),
    markNotApplicable(
      'The only input that /mcp requests is a confirmation. These need other forms, sampling or roots.',
      [
        'tools-call-sampling',
        'tools-call-elicitation',
        'elicitation-sep1034-defaults',
        'elicitation-sep1330-enums',
        'input-required-result-basic-elicitation',
        'input-required-result-basic-sampling',
        'input-required-result-basic-list-roots',
        'input-required-result-multiple-input-requests',
        'input-required-result-multi-round',
        'input-required-result-capability-check',
        'input-required-result-ignore-extra-params',
      ],
    ),
    markNotApplicable(
      'No tool requires a client capability. Without elicitation, the user confirms in the widget.',
      [
        'server-stateless:sep-2575-server-rejects-undeclared-capability',
        'server-stateless:sep-2575-missing-capability-http-400',
      ],
    ),
    markNotApplicable('/mcp keeps no session and resumes no stream.', [
      'server-session-lifecycle',
      'server-sse-polling:server-sse-priming-event',
      'server-sse-polling:server-sse-retry-field',
    ]),
    markNotApplicable('/mcp lists no x-mcp-header annotation.', ['http-custom-header-server-validation']),
    markNotApplicable('The tasks extension is not implemented.', [
      'tasks-lifecycle',
      'tasks-capability-negotiation',
      'tasks-wire-fields',
      'tasks-request-state-removal',
      'tasks-mrtr-input',
      'tasks-request-headers',
      'tasks-dispatch-and-envelope',
      'tasks-status-notifications',
      'tasks-required-task-error',
      'tasks-mrtr-composition',
    ]),
  ],
};
