import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A loopback proxy that can discard all traffic, closes included, as a firewall or a failover does. */
export async function startTcpProxy(targetUrl: string) {
  const url = new URL(targetUrl);
  const target = { host: url.hostname, port: Number(url.port), allowHalfOpen: true };
  const sockets = new Set<Socket>();
  let forwarding = true;
  const trackSocket = (socket: Socket) => {
    sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  };

  const server = createServer({ allowHalfOpen: true }, (client) => {
    trackSocket(client);
    if (forwarding) client.pipe(trackSocket(connect(target))).pipe(client);
    else client.resume();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = String((server.address() as AddressInfo).port);

  return {
    url: url.href,
    /** Existing connections stay open, and never carry data again. */
    silenceConnections: () => sockets.forEach((socket) => socket.unpipe().resume()),
    /** Whether new connections are forwarded, or accepted and silent. */
    setForwarding(enabled: boolean) {
      forwarding = enabled;
    },
    close() {
      server.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}
