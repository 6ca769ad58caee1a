// server-everything takes a port and no host, and would offer its tools to the whole network.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function (port, onListening) {
  return listen.call(this, Number(port), '127.0.0.1', onListening);
};
