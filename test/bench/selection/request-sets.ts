import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { options } from '../figures.ts';
import gitea from './gitea-requests.json' with { type: 'json' };
import { fetchGiteaDocument } from './gitea.ts';
import netbox from './netbox-requests.json' with { type: 'json' };

export interface LabelledRequest {
  text: string;
  /** The request needs one operation, such as `GET /orders/{id}`, from each list. */
  operations: string[][];
}

export interface RequestSet {
  label: string;
  /** OpenAPI documents that form one catalog. `requests` names operations of the first. */
  documents: string[];
  requests: LabelledRequest[];
}

export function readDataFile(directory: string | undefined, name: string): string | undefined {
  const path = directory && join(directory, name);
  return path && existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

function reportSkipped(label: string, requirement: string): RequestSet[] {
  console.log(`Skipped ${label}: it needs ${requirement}.`);
  return [];
}

/** The ranking is tuned on the requests at even indexes, so those at odd indexes are reported. */
function loadRestBench(): RequestSet[] {
  const requestsJson = readDataFile(options.restbench, 'tmdb.requests.json');
  const documents = [
    readDataFile(options.restbench, 'tmdb.openapi.json'),
    readDataFile(options.documents, 'netlify.yml'),
    readDataFile(options.documents, 'qdrant.json'),
  ];
  if (!requestsJson || !documents.every((document) => document !== undefined))
    return reportSkipped(
      'RestBench',
      'tmdb.openapi.json and tmdb.requests.json in --restbench, and netlify.yml and qdrant.json in --documents',
    );
  const requests = (JSON.parse(requestsJson) as { query: string; solution: string[] }[])
    .filter((_, index) => index % 2 === (options.tuning ? 0 : 1))
    .map(({ query, solution }) => ({ text: query, operations: solution.map((operation) => [operation]) }));
  return [{ label: `RestBench TMDB${options.tuning ? ' (tuning half)' : ''}`, documents, requests }];
}

async function loadGitea(): Promise<RequestSet[]> {
  const document = readDataFile(options.documents, 'gitea.json') ?? (await fetchGiteaDocument());
  return document
    ? [{ label: 'Gitea', documents: [document], requests: gitea.requests }]
    : reportSkipped('Gitea', 'gitea on PATH, or its /swagger.v1.json as gitea.json in --documents');
}

function loadNetBox(): RequestSet[] {
  const document = readDataFile(options.documents, 'netbox.yaml');
  return document
    ? [{ label: 'NetBox', documents: [document], requests: netbox.requests }]
    : reportSkipped('NetBox', 'netbox.yaml in --documents');
}

/** Returns the sets whose data is present, grouped by the figure that they share. */
export async function loadRequestSets(): Promise<RequestSet[][]> {
  const modelLabelledSets = options.tuning ? [] : [...(await loadGitea()), ...loadNetBox()];
  return [loadRestBench(), modelLabelledSets].filter((sets) => sets.length);
}
