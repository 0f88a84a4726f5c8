// Preload module that makes a program listen on a free loopback port, and sends the address to its parent process.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => process.send(this.address()));
};
