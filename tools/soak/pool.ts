// Nodes that share reboot windows, and drain for them in turns.
import { setTimeout as sleep } from 'node:timers/promises';
import { startMetadataSimulator, type MetadataSimulator } from '@bellwether/aws/simulator';
import { conditionOf, type KubeObject } from '@bellwether/testkit';
import type { Yard } from './machines.ts';
import type { ScaleIns } from './scale-ins.ts';
import { START_MS, type Services } from './services.ts';

export const MAX_DRAINING = 2;
const NODES = 5;
const STOP_MS = 1000;
/** Its drains would be forced only after the soak has given up, so all of them need the coordinator. */
const NOTICE_MS = 1_200_000;

const drainOf = (node: KubeObject | undefined) =>
  node?.metadata.annotations?.['bellwether.dev/drain-state'];

export class Pool {
  /** The next reboot is called off while its node's pod is detached, and has no replacement. */
  callsOffNext = false;
  /** By node: what its reboot still waits for. */
  readonly #steps = new Map<string, string>();
  /** By node: the event for which its pod has no replacement yet. */
  readonly #occupied = new Map<string, string>();
  #events = 0;

  private constructor(
    private readonly yard: Yard,
    private readonly services: Services,
    private readonly machines: Map<string, MetadataSimulator>,
  ) {}

  static async start(yard: Yard, services: Services, scaleIns: ScaleIns): Promise<Pool> {
    const machines = new Map<string, MetadataSimulator>();
    for (let index = 0; index < NODES; index++) {
      const nodeName = `pool-${index}`;
      const metadata = await startMetadataSimulator();
      yard.onCleanup(metadata.close);
      machines.set(nodeName, metadata);
      await scaleIns.launch(nodeName);
      const args = [
        ...['agent', `--node-name=${nodeName}`, `--metadata-url=${metadata.url}`],
        ...['--action=drain', '--wait-for-turn', '--poll-interval=100ms'],
        `--kubeconfig=${await yard.viaProxy(await yard.plane.nodeKubeconfig(nodeName))}`,
      ];
      yard.start({ name: `agent ${nodeName}`, app: 'aws', args, spared: false });
    }
    return new Pool(yard, services, machines);
  }

  /** A drain keeps its turn while it waits for a replacement. Later it may lose it, if its eviction is refused. */
  hasTurn(node: KubeObject): boolean {
    const event = this.#occupied.get(node.metadata.name);
    return event !== undefined && (drainOf(node)?.includes(event) ?? false);
  }

  /** Schedules a reboot for each machine that has none. */
  openWindow(): void {
    for (const [name, metadata] of this.machines) {
      if (!this.#steps.has(name))
        this.yard.patience.follow(name, () => this.#reboot(name, metadata));
    }
  }

  async #reboot(name: string, { instance }: MetadataSimulator): Promise<void> {
    const { plane, patience } = this.yard;
    const step = (what: string) => this.#steps.set(name, what);
    const isQuiet = (node: KubeObject) =>
      !drainOf(node) && !node.spec?.unschedulable && !node.spec?.taints;
    const nodeIs = (test: (node: KubeObject) => boolean) =>
      patience.until(() => plane.get(`/api/v1/nodes/${name}`).then(test, () => false));

    step('had its turn');
    const service = await this.services.place(name);
    const id = `instance-event-${String(++this.#events).padStart(17, '0')}`;
    this.#occupied.set(name, id);
    const notBefore = new Date(Date.now() + NOTICE_MS);
    instance.scheduledEvents = [
      { id, code: 'system-reboot', state: 'active', description: 'A reboot', notBefore },
    ];
    await service.detached();
    await sleep(START_MS);
    this.#occupied.delete(name);
    if (this.callsOffNext) {
      this.callsOffNext = false;
      instance.scheduledEvents = [];
      step('its pod attached again');
      await service.attached();
    } else {
      step('been drained');
      await service.replace();
      await service.stopping();
      await sleep(STOP_MS);
      await service.finish();
      await nodeIs((node) => conditionOf(node, 'Drained')?.status === 'True');
      instance.scheduledEvents = [];
    }
    step('no drain, cordon or taint');
    await nodeIs(isQuiet);
    await service.remove();
    this.#steps.delete(name);
  }

  disagreements(): string[] {
    return [...this.#steps].map(([name, step]) => `Node ${name} should have ${step}`);
  }
}
