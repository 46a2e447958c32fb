// Nodes that share reboot windows, and drain for them in turns.
import { startMetadataSimulator, type MetadataSimulator } from '@bellwether/azure/simulator';
import type { KubeObject } from '@bellwether/testkit';
import type { Yard } from './machines.ts';

export const MAX_DRAINING = 2;
const NODES = 5;
const REBOOT_MS = 1500;
/** Its drains would be forced only after the soak has given up, so all of them need the coordinator. */
const NOTICE_MS = 600_000;

export const hasTurn = ({ metadata }: KubeObject): boolean =>
  metadata.labels?.['node-restriction.kubernetes.io/bellwether-turn'] !== undefined;

/** Their agents acknowledge, so each turn lasts through a reboot. */
export class Pool {
  private constructor(private readonly machines: Map<string, MetadataSimulator>) {}

  static async start(yard: Yard): Promise<Pool> {
    const machines = new Map<string, MetadataSimulator>();
    for (let index = 0; index < NODES; index++) {
      const nodeName = `pool-${index}`;
      const metadata = await startMetadataSimulator();
      yard.onCleanup(metadata.close);
      machines.set(nodeName, metadata);
      await yard.plane.createNode(nodeName);
      const args = [
        ...['agent', `--node-name=${nodeName}`, `--metadata-url=${metadata.url}`],
        ...['--on-maintenance=drain', '--acknowledge', '--wait-for-turn'],
        `--kubeconfig=${await yard.viaProxy(await yard.plane.nodeKubeconfig(nodeName))}`,
      ];
      yard.start({ name: `agent ${nodeName}`, app: 'azure', args, spared: false });
    }

    let rebooting: MetadataSimulator[] = [];
    const azure = setInterval(() => {
      for (const metadata of rebooting) metadata.withdraw();
      rebooting = [...machines.values()].filter(
        ({ instance }) => instance.events[0]?.status === 'Started',
      );
    }, REBOOT_MS);
    yard.onCleanup(() => clearInterval(azure));
    return new Pool(machines);
  }

  /** Schedules a reboot for each machine that has none. */
  openWindow(): void {
    const notBefore = new Date(Date.now() + NOTICE_MS);
    for (const metadata of this.machines.values()) {
      if (metadata.instance.events.length === 0) metadata.schedule('Reboot', { notBefore });
    }
  }

  disagreements(nodeOf: (name: string) => KubeObject | undefined): string[] {
    return [...this.machines].flatMap(([name, { instance }]) => {
      if (instance.events.length > 0) return `Node ${name} should have had its turn`;
      const node = nodeOf(name);
      const isFree = node && !hasTurn(node) && !node.spec?.unschedulable && !node.spec?.taints;
      return isFree ? [] : `Node ${name} should have no turn, cordon or taint`;
    });
  }
}
