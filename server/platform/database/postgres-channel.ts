import pg from 'pg';
import { generateId } from '../digest.ts';
import type { Logger } from '../logger.ts';
import { CHANGED, type PubSubMessage, type SubscriberRegistry } from '../pubsub.ts';
import { getSocket } from './postgres-watchdog.ts';

export const NOTIFY_QUERY = `select pg_notify('syncanix', payload) from unnest($1::text[]) as payload`;
const RECONNECT_DELAY_MS = 500;

/** Carries pubsub messages between servers. */
export interface NotificationChannel {
  /** Serializes `message` as a payload for `NOTIFY_QUERY`. */
  encode(message: PubSubMessage): string;
  /** Sends `message` outside any transaction. It is lost if the channel is reconnecting. */
  broadcast(message: PubSubMessage): void;
  close(): Promise<void>;
}

/** A graceful close waits for the peer, which may be silent. */
function closeClient(client: pg.Client, timeoutMs: number) {
  const socket = getSocket(client);
  socket.setTimeout(timeoutMs, () => socket.destroy());
  return client.end();
}

/** LISTEN and NOTIFY on a dedicated connection, which reconnects when it closes or is silent for `timeoutMs`. */
export async function openNotificationChannel(
  config: pg.ClientConfig,
  subscribers: SubscriberRegistry,
  log: Logger,
  timeoutMs: number,
): Promise<NotificationChannel> {
  const serverId = generateId();
  let sequenceNumber = 0;
  let client: pg.Client | undefined;
  let reconnectTimer: NodeJS.Timeout | undefined;
  let isClosed = false;
  const pendingPayloads: string[] = [];
  let isSending = false;

  function encodeMessage([topic, event]: PubSubMessage): string {
    // A payload is limited to 8000 bytes, which a `conversationUpdate` can exceed.
    const message: PubSubMessage = [topic, event.type === 'changed' ? CHANGED : event];
    // PostgreSQL drops equal payloads within a transaction, hence the sequence number.
    return JSON.stringify([serverId, message, sequenceNumber++]);
  }

  function handleNotification({ payload }: pg.Notification) {
    const [senderId, message] = JSON.parse(payload ?? '[]') as [string, PubSubMessage];
    if (senderId !== serverId) subscribers.deliver(message);
  }

  async function connectClient() {
    const newClient = new pg.Client({ ...config, query_timeout: timeoutMs });
    newClient.on('notification', handleNotification).on('error', (err) => dropClient(newClient, err));
    await newClient.connect();
    await newClient.query('listen syncanix').catch(async (error: unknown) => {
      await closeClient(newClient, timeoutMs);
      throw error;
    });
    if (isClosed) return closeClient(newClient, timeoutMs);
    client = newClient;
    subscribers.notifyAll();
  }

  function scheduleReconnect() {
    if (!isClosed)
      reconnectTimer = setTimeout(() => connectClient().catch(scheduleReconnect), RECONNECT_DELAY_MS);
  }

  function dropClient(lostClient: pg.Client, err: unknown) {
    if (client !== lostClient) return;
    log.warn({ err }, 'PostgreSQL notification connection lost; reconnecting');
    client = undefined;
    void closeClient(lostClient, timeoutMs);
    scheduleReconnect();
  }

  /** Sends one query at a time, even if no payload is pending. Never rejects. */
  async function flushPayloads() {
    if (isSending) return;
    isSending = true;
    do {
      const currentClient = client;
      const payloads = pendingPayloads.splice(0);
      await currentClient
        ?.query(NOTIFY_QUERY, [payloads])
        .catch((err: unknown) => dropClient(currentClient, err));
    } while (pendingPayloads.length);
    isSending = false;
  }

  await connectClient();
  // A connection that only listens would never detect a dead peer.
  const pingTimer = setInterval(() => void flushPayloads(), timeoutMs);

  return {
    encode: encodeMessage,
    broadcast(message: PubSubMessage) {
      pendingPayloads.push(encodeMessage(message));
      void flushPayloads();
    },
    async close() {
      isClosed = true;
      clearTimeout(reconnectTimer);
      clearInterval(pingTimer);
      if (client) await closeClient(client, timeoutMs);
    },
  };
}
