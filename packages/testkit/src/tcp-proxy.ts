import { connect, createServer, type Socket } from 'node:net';
import { LOOPBACK, serveOnLoopback } from './loopback.ts';

export interface TcpProxy {
  port: number;
  dropConnections: () => void;
  /** Drops every connection, and each new one until the returned function is called. */
  cutOff: () => () => void;
  /** Open connections stay open but carry nothing, not even the server's close. New ones work. */
  silence: () => void;
  /** Connections accepted since the start, closed ones included. */
  connectionCount: () => number;
  close: () => Promise<void>;
}

interface Link {
  client: Socket;
  upstream: Socket;
  silent: boolean;
}

/** A faulty network between a program and a server on loopback. */
export async function startTcpProxy(targetPort: number): Promise<TcpProxy> {
  const links = new Set<Link>();
  let accepted = 0;
  let isCutOff = false;

  const server = createServer({ noDelay: true }, (client) => {
    accepted += 1;
    if (isCutOff) {
      client.destroy();
      return;
    }
    const upstream = connect({ port: targetPort, host: LOOPBACK, noDelay: true });
    const link: Link = { client, upstream, silent: false };
    links.add(link);
    client.pipe(upstream).pipe(client);
    client.on('error', () => upstream.destroy());
    client.on('close', () => {
      upstream.destroy();
      links.delete(link);
    });
    upstream.on('error', () => {
      if (!link.silent) client.destroy();
    });
  });
  const { port, close } = await serveOnLoopback(server);
  const dropConnections = () => {
    for (const { client } of links) client.destroy();
  };

  return {
    port,
    close,
    connectionCount: () => accepted,
    dropConnections,
    cutOff() {
      isCutOff = true;
      dropConnections();
      return () => void (isCutOff = false);
    },
    silence() {
      for (const link of links) {
        link.silent = true;
        link.client.unpipe().resume();
        link.upstream.unpipe().resume();
      }
    },
  };
}
