import { toArray } from '../../../protocol/display/schema.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { HTTP_METHODS } from '../../../protocol/tools/http.ts';
import {
  getEntries,
  getKeywords,
  toTrimmedText,
  UnsupportedOperationError,
  toLowerCaseText,
  type ApiDocument,
} from './document.ts';
import { convertSwaggerOperation } from './swagger.ts';

/** An operation's keywords in OpenAPI 3 form, including those inherited from its path item. */
export type OperationFields = JsonObject & { parameters: JsonObject[] };

export interface Operation {
  /** Such as `GET /orders/{id}`. */
  key: string;
  method: string;
  path: string;
  id: string;
  /** Throws `UnsupportedOperationError` if a reference cannot be resolved. */
  readFields(): OperationFields;
}

const isMethod = (methodKey: string) => [...HTTP_METHODS, 'TRACE'].includes(methodKey.toUpperCase());

function listPathOperations(document: ApiDocument, path: string, pathItem: JsonObject): Operation[] {
  const methodEntries = [
    ...Object.entries(pathItem).filter(([key]) => isMethod(key)),
    ...getEntries(pathItem.additionaloperations),
  ];
  return methodEntries.map(([methodKey, node]) => {
    const keywords = getKeywords(node);
    const method = methodKey.toUpperCase();
    function readFields() {
      const declaredParameters = [...toArray(pathItem.parameters), ...toArray(keywords.parameters)].map(
        (node) => document.dereference(node),
      );
      // An operation's parameter overrides the path item's parameter of the same name and location.
      const parameters = [
        ...new Map(
          declaredParameters.map((parameter) => [
            `${toLowerCaseText(parameter.in)} ${toTrimmedText(parameter.name)}`,
            parameter,
          ]),
        ).values(),
      ];
      const servers = toArray(keywords.servers).length ? keywords.servers : pathItem.servers;
      const operation = { summary: pathItem.summary, ...document.dereference(node), servers, parameters };
      return document.isSwagger ? convertSwaggerOperation(document.root, operation) : operation;
    }
    return { key: `${method} ${path}`, method, path, id: toTrimmedText(keywords.operationid), readFields };
  });
}

/** Lists the operations under `paths`. Webhooks and callbacks are requests that the API sends, so they are excluded. */
export const listOperations = (document: ApiDocument): Operation[] =>
  getEntries(document.root.paths)
    .filter(([path]) => !/^x-/i.test(path))
    .flatMap(([path, pathItem]): Operation[] => {
      try {
        return listPathOperations(document, path, document.dereference(pathItem));
      } catch (error) {
        if (!(error instanceof UnsupportedOperationError)) throw error;
        const readFields = () => {
          throw error;
        };
        return [{ key: path, method: '', path, id: '', readFields }];
      }
    });
