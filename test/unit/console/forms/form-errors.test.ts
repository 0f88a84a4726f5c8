import { expect, test } from 'vitest';
import { assignIssues } from '../../../../console/forms/form-errors.ts';

const CONTROLS = [
  { name: 'request', label: 'Request' },
  { name: 'request.url', label: 'URL' },
  { name: 'parameters', label: 'Parameters' },
];

test('an issue goes to the control with the longest matching name, which shows only its first issue', () => {
  const issues = [
    { path: 'request.url', message: 'Must be a URL' },
    { path: 'request.url', message: 'Must not be empty' },
    { path: 'parameters', message: 'Give one or the other' },
  ];
  expect(assignIssues(issues, CONTROLS)).toEqual({
    fieldErrors: { 'request.url': '“URL” must be a URL.', parameters: 'Give one or the other' },
    formError: '',
    firstInvalidName: 'request.url',
  });
});

test.each([
  ['Must be set', 'Entry 2.name of “Parameters” must be set.'],
  ['"id" is there twice', 'Entry 2.name: "id" is there twice'],
])('an issue inside a list names its entry, counted from 1: %s', (message, expected) => {
  const { fieldErrors } = assignIssues([{ path: 'parameters[1].name', message }], CONTROLS);
  expect(fieldErrors).toEqual({ parameters: expected });
});

test('issues that match no control are joined into the form error', () => {
  const issues = [
    { path: 'requestLimit', message: 'Must be set' },
    { path: 'extra', message: 'Unknown field' },
    { path: '', message: 'Not saved.' },
  ];
  expect(assignIssues(issues, CONTROLS)).toEqual({
    fieldErrors: {},
    formError: '“Request limit” must be set. extra: Unknown field; Not saved.',
  });
});

test('a message that contains "; path: " stays one issue', () => {
  const message = 'No operation "a; parameters: b"';
  expect(assignIssues([{ path: 'request', message }], CONTROLS).fieldErrors).toEqual({ request: message });
});
