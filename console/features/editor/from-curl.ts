import type { Permission } from '../../../protocol/policy.ts';
import { toSnakeCase } from '../../../protocol/tools/names.ts';
import { toPairRows } from '../../forms/pair-rows.tsx';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import type { CurlRequest } from '../curl/parse.ts';
import { listParameterNames } from '../curl/placeholders.ts';
import type { CurlPlan } from '../curl/plan.ts';
import { listMissingParameters, toUnvalidatedRequest, type ToolFormValues } from './form-values.ts';

export const toFunctionName = (text: string): string => toSnakeCase(text).slice(0, 128);

function inferPermission(method: CurlRequest['method']): Permission {
  if (method === 'GET' || method === 'HEAD') return 'read';
  return method === 'DELETE' ? 'delete' : 'write';
}

/** The last word of the path that is not a secret. */
function getResourceName(request: CurlRequest): string {
  const [path = ''] = maskRecord('tools', { request })
    .request.url.replace(/^\w+:\/\/[^/]*/, '')
    .split('?');
  return path.split('/').findLast((segment) => /^[a-z][a-z_-]+$/i.test(segment)) ?? '';
}

/** Returns the form fields that a pasted command sets. Only a new tool takes its name and permission from it. */
export function buildPatchFromCurl(
  values: ToolFormValues,
  { request, publicValues, parameterTypes, removedIds }: CurlPlan,
  connectionName: string,
  isNew: boolean,
): Partial<ToolFormValues> {
  const { method } = request;
  // A parameter that only the replaced request used would be left unused.
  const replacedNames = listParameterNames({ ...toUnvalidatedRequest(values), body: values['request.body'] });
  const usedNames = listParameterNames(request);
  const parameters = values.parameters.filter(
    ({ name }) => usedNames.includes(name) || !replacedNames.includes(name),
  );
  const patch: Partial<ToolFormValues> = {
    'request.method': method,
    'request.url': request.url,
    'request.headers': toPairRows(Object.entries(request.headers)),
    'request.query': toPairRows(Object.entries(request.query)),
    'request.body': request.body,
    'request.verbatim': !!request.verbatim,
    publicValues,
    ...(removedIds.size > 0 && { connection: connectionName, runsOn: '', forwardToken: false }),
  };
  if (isNew) {
    patch.name = values.name || toFunctionName(`${method} ${getResourceName(request)}`);
    if (values.permission === 'write' || values.permission === 'read')
      patch.permission = inferPermission(method);
  }
  const newParameters = listMissingParameters({ ...values, ...patch }).map((row) => ({
    ...row,
    type: parameterTypes.get(row.name) ?? row.type,
  }));
  return { ...patch, parameters: [...parameters, ...newParameters] };
}
