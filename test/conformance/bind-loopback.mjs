// Preload module for the suite, whose mock servers would listen on every interface. It binds loopback ports in
// advance and sends them to the parent process, which allows only those in SYNCANIX_PRIVATE_HOSTS.
import { BoundSocket, Server } from 'node:net';

const PORT_COUNT = 128;

const sockets = Array.from({ length: PORT_COUNT }, () => new BoundSocket({ host: '127.0.0.1', port: 0 }));
process.send(sockets.map((socket) => socket.address().port));

const { listen } = Server.prototype;
Server.prototype.listen = function (_port, onListening) {
  if (!sockets.length) throw new Error(`The suite needs more than PORT_COUNT (${PORT_COUNT}) ports`);
  return listen.call(this, sockets.pop(), onListening);
};
