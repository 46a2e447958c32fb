// A node in QEMU's software emulation, which leaves the host's cgroups and kernel settings alone.
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { freePort, killServer, LOOPBACK, startChild } from '@bellwether/testkit';
import { writeDisk, type DiskOptions } from './disk.ts';

/** The guest's address for our loopback. It is also the `kubernetes` Service, so no kube-proxy is needed. */
const HOST = '10.0.0.1';
/** That of the Service. */
export const API_SERVER_PORT = 443;
const GUEST = '10.0.0.15';
const SHELL_PORT = 23;
/** Where a pod on the guest's own network can serve the tests. */
export const SERVICE_PORT = 8080;
const SHELL_TIMEOUT_MS = 120_000;

/** A URL on loopback, as the guest and its pods reach it. */
export const fromGuest = (url: string): string => url.replace(LOOPBACK, HOST);

/** QEMU passes on whatever the guest sends, and its root shell asks for no password. */
export function requireOwnNetwork(): void {
  const others = Object.keys(networkInterfaces()).filter((name) => name !== 'lo');
  if (others.length === 0) return;
  throw new Error(`This network has ${others.join(', ')}. Use \`npm run test:node\`.`);
}

export interface Machine {
  /** What the kernel, containerd and the kubelet have printed. */
  console: () => string;
  hasExited: () => boolean;
  /** Leads to the guest's `SERVICE_PORT`. */
  serviceUrl: string;
  /** Runs a script as the guest's root, and gives all that it prints. */
  run: (script: string) => Promise<string>;
  stop: () => Promise<void>;
}

/** Resolves once QEMU runs. The kubelet registers its Node a minute or more later. */
export async function bootMachine(options: DiskOptions): Promise<Machine> {
  const disk = await writeDisk(options);
  const log = `${disk}.log`;
  writeFileSync(log, '');
  const [port, servicePort] = [await freePort(), await freePort()];
  const network = [
    `net=10.0.0.0/24,host=${HOST},ipv6=off`,
    `hostfwd=tcp:${LOOPBACK}:${port}-${GUEST}:${SHELL_PORT}`,
    `hostfwd=tcp:${LOOPBACK}:${servicePort}-${GUEST}:${SERVICE_PORT}`,
  ].join(',');
  const flags = {
    accel: 'tcg',
    cpu: 'max',
    m: '2G',
    display: 'none',
    serial: `file:${log}`,
    kernel: join(options.programs.guestRoot, 'vmlinuz'),
    append: 'root=/dev/nvme0n1 rootwait rw init=/init console=ttyS0 quiet panic=-1 mitigations=off',
    drive: `id=root,if=none,format=raw,cache=unsafe,file=${disk}`,
    // Debian's cloud kernel has this driver built in, so it needs no initrd.
    device: 'nvme,drive=root,serial=root',
    nic: `user,model=virtio-net-pci,${network}`,
  };
  const args = Object.entries(flags).flatMap(([name, value]) => [`-${name}`, value]);
  const qemu = startChild('nice', ['qemu-system-x86_64', '-nodefaults', '-no-reboot', ...args]);
  let hasExited = false;
  void qemu.exited.then(() => (hasExited = true));

  return {
    console: () => readFileSync(log, 'utf8') + qemu.stderr(),
    hasExited: () => hasExited,
    serviceUrl: `http://${LOOPBACK}:${servicePort}`,
    async run(script) {
      const shell = connect({
        host: LOOPBACK,
        port,
        signal: AbortSignal.timeout(SHELL_TIMEOUT_MS),
      });
      shell.write(`exec 2>&1\n${script}\nexit\n`);
      return (await text(shell)).trim();
    },
    stop: () => killServer(qemu),
  };
}
