import {
  DeliveryError,
  isDeliveryFailure,
  traceRequest,
  type RequestChannel,
} from '../../../tool-runtime/relay/channel.ts';
import { maskSecrets } from '../../../tool-runtime/relay/mask.ts';
import { getSettingSecret } from '../../catalog/secrets/setting-secrets.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Environment } from '../../platform/environment.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Outbound } from '../../platform/outbound/outbound.ts';
import type { Hop } from '../../platform/outbound/redirects.ts';
import type { Vault } from '../../platform/secrets/vault.ts';
import { createBearerCredential, listInlineSecrets, type Credential } from '../credentials/credentials.ts';
import type { CredentialProvider } from '../credentials/provider.ts';
import { applyCredential, sendAuthorized, type AuthorizedRequest } from './authorized-fetch.ts';
import { splitFailureText, type FailureText } from './failure-text.ts';
import { signIntent } from './intent.ts';
import type { RemoteExecution } from './remote-executor.ts';
import { getForwardedToken } from './remote.ts';

export interface ChannelFactoryDependencies {
  env: Environment;
  vault: Vault;
  outbound: Outbound;
  credentials: CredentialProvider;
}

/** Opens channels that send through the outbound guard, and attach credentials only on the origin of `url`. */
export interface ChannelFactory {
  /** For a tool call. Adds the tool's credential, and the intent header if a signing secret is set. Its errors name no configuration. */
  openForCall(execution: RemoteExecution, url: string): RequestChannel;
  /** For an owner's request that belongs to no call, such as listing an MCP server's tools. */
  openForOwner(snapshot: Snapshot, url: string, connectionName: string | null): RequestChannel;
}

export function createChannelFactory(dependencies: ChannelFactoryDependencies): ChannelFactory {
  const { outbound, credentials } = dependencies;

  function openChannel(
    origin: string,
    inlineSecrets: string[],
    getCredential: AuthorizedRequest['getCredential'],
    execution?: RemoteExecution,
  ): RequestChannel {
    const signingSecret = execution && getSettingSecret(dependencies, execution.snapshot, 'signingSecret');
    let isSent = false;
    return {
      secrets: [...inlineSecrets],
      isStillAllowed: async () => !execution || execution.isStillAllowed(),
      recordWork: execution?.recordWork,
      recordNoEffect: execution?.recordNoEffect,
      signal: execution?.signal,
      trace: execution?.trace,
      async fetch(url, init) {
        const authorizeHop = async (hop: Hop, credential: Credential | undefined) => {
          const isSameOrigin = !hop.isCrossOrigin && hop.url.origin === origin;
          if (credential) applyCredential(hop, credential, isSameOrigin);
          if (isSameOrigin && execution && signingSecret) {
            const intent = await signIntent(signingSecret, hop, execution.callId, execution.user);
            hop.headers.set('syncanix-intent', intent);
            this.secrets.push(intent);
          }
          if (!hop.redirectCount)
            traceRequest(this, hop.method, hop.url.href, hop.headers, init.body?.toString());
        };
        const recordCause = (cause: string) => {
          const failure = { cause: maskSecrets(cause, this.secrets), isSent };
          if (this.trace) this.trace.cause = failure.cause;
          execution?.recordFailure?.(failure);
        };
        try {
          return await sendAuthorized({
            channel: this,
            signal: init.signal,
            getCredential,
            recordCause,
            send(credential) {
              isSent = true;
              return outbound.createAuthorizedFetch((hop) => authorizeHop(hop, credential))(url, init);
            },
          });
        } catch (error) {
          if (!execution || !isDeliveryFailure(error)) throw error;
          const { result, cause }: FailureText =
            error instanceof ApiError ? splitFailureText(error) : { result: error.message };
          recordCause(cause ?? result);
          throw new DeliveryError(result, error);
        }
      },
    };
  }

  function useConnection(
    snapshot: Snapshot,
    name: string | null,
    origin: string,
  ): AuthorizedRequest['getCredential'] {
    return async (rejectedToken) =>
      name === null ? undefined : credentials.getCredential({ snapshot, name, origin }, rejectedToken);
  }

  return {
    openForCall(execution, url) {
      const { origin } = new URL(url);
      const token = getForwardedToken(execution);
      const getCredential = token
        ? async () => createBearerCredential(token)
        : useConnection(execution.snapshot, execution.tool.connection, origin);
      return openChannel(origin, listInlineSecrets('tools', execution.tool), getCredential, execution);
    },

    openForOwner(snapshot, url, connectionName) {
      const { origin } = new URL(url);
      const inlineSecrets = listInlineSecrets('mcpServers', { url });
      return openChannel(origin, inlineSecrets, useConnection(snapshot, connectionName, origin));
    },
  };
}
