// Assigns validation issues to a form's controls. A control's name is its field's path in the admin API.
import { formatIssueSentence } from '../../protocol/admin/validation-messages.ts';
import type { ErrorIssue } from '../../protocol/errors.ts';
import { formatLabel } from '../../protocol/tools/names.ts';
import { containsPath } from './field-path.ts';

export interface ControlDescription {
  name: string;
  label: string;
}

export interface FormErrors {
  /** The first message for each control, keyed by its name. */
  fieldErrors: Record<string, string>;
  /** The messages that belong to no control, joined. */
  formError: string;
  /** The name of the control that has the first assigned issue. */
  firstInvalidName?: string;
}

/** Returns `fieldErrors` without the errors of the field `name` and of the fields inside it. */
export const omitFieldErrors = (fieldErrors: Record<string, string>, name: string): Record<string, string> =>
  Object.fromEntries(Object.entries(fieldErrors).filter(([path]) => !containsPath(name, path)));

/** Converts "[1].name" to "Entry 2.name". */
const describeSubpath = (subpath: string): string =>
  subpath.replace(/^\./, '').replace(/^\[(\d+)\]/, (_, index: string) => `Entry ${Number(index) + 1}`);

function describeFieldIssue({ path, message }: ErrorIssue, control: ControlDescription): string {
  const label = `“${control.label}”`;
  const subpath = describeSubpath(path.slice(control.name.length));
  if (!subpath) return formatIssueSentence(label, message) ?? message;
  return formatIssueSentence(`${subpath} of ${label}`, message) ?? `${subpath}: ${message}`;
}

function describeUnassignedIssue({ path, message }: ErrorIssue): string {
  if (!path) return message;
  return formatIssueSentence(`“${formatLabel(path)}”`, message) ?? `${path}: ${message}`;
}

/** Assigns each issue to the control with the longest name that contains the issue's `path`. */
export function assignIssues(issues: ErrorIssue[], controls: ControlDescription[]): FormErrors {
  const controlsByLength = controls.toSorted((left, right) => right.name.length - left.name.length);
  const fieldErrors: Record<string, string> = {};
  const unassignedMessages: string[] = [];
  let firstInvalidName: string | undefined;
  for (const issue of issues) {
    const control = controlsByLength.find(({ name }) => containsPath(name, issue.path));
    if (control) {
      fieldErrors[control.name] ??= describeFieldIssue(issue, control);
      firstInvalidName ??= control.name;
    } else {
      unassignedMessages.push(describeUnassignedIssue(issue));
    }
  }
  return { fieldErrors, formError: unassignedMessages.join('; ').replaceAll('.; ', '. '), firstInvalidName };
}
