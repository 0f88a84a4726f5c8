import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../server/platform/package-root.ts';

const PEER_VERSIONS = {
  '@runtypelabs/persona': '4.17.0',
  '@nlux/core': '2.17.1',
  '@nlux/themes': '2.17.1',
  'deep-chat': '2.4.2',
  '@copilotkit/runtime': '1.74.0',
  // CopilotKit's own range admits later versions, which it can't load.
  '@ag-ui/mcp-apps-middleware': '0.1.1',
  ai: '6.0.347',
  '@ai-sdk/openai-compatible': '2.0.92',
};

export const PEERS_DIRECTORY = join(packageRoot, '.bench/peers');
export const getPeerFilePath = (path: string) => join(PEERS_DIRECTORY, 'node_modules', path);

/** Installs into a separate `directory`, so that the packages are never dependencies of the project. */
export function installPackages(directory: string, versions: Record<string, string>) {
  const manifest = JSON.stringify({ private: true, type: 'module', dependencies: versions });
  const installedManifestPath = join(directory, 'installed.json');
  if (existsSync(installedManifestPath) && readFileSync(installedManifestPath, 'utf8') === manifest) return;
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'package.json'), manifest);
  execFileSync('npm', ['install', '--ignore-scripts', '--legacy-peer-deps', '--loglevel=error'], {
    cwd: directory,
    stdio: 'inherit',
  });
  writeFileSync(installedManifestPath, manifest);
}

export const installPeers = () => installPackages(PEERS_DIRECTORY, PEER_VERSIONS);
