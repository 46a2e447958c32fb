// An Auto Scaling group whose instances leave through a lifecycle hook, and the truth about each hook.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  beginTransition,
  resourceId,
  startAwsSimulator,
  type Account,
  type AutoScalingGroup,
  type AwsSimulator,
  type Fault,
} from '@bellwether/aws/simulator';
import type { Yard } from './machines.ts';
import { START_MS, type Services } from './services.ts';

const AT_ONCE = 3;
/** How long a pod takes to stop. */
const STOP_MS = 4000;
const ours = { name: 'drain', transition: 'TERMINATING', heartbeatTimeout: 180 } as const;
const anothers = { name: 'backup', transition: 'TERMINATING' } as const;

/** What may befall a scale-in. */
export type Twist = 'unreachable' | 'podReturns' | 'secondOwner' | 'uncordon';

/** A notice as the machine's agent would have left it. */
function agentsNotice(): string {
  const [since, expires] = [0, 3_600_000].map((ms) => new Date(Date.now() + ms).toISOString());
  const notice = { source: 'autoscaling', id: 'scale-in', kind: 'termination', type: 'ScaleIn' };
  const terms = { action: 'drain', waitsForTurn: true, mayGetDeadline: true };
  return JSON.stringify([{ ...notice, description: 'It is leaving.', ...terms, since, expires }]);
}

export class ScaleIns {
  completed = 0;
  readonly #group: AutoScalingGroup = { desired: 1, instances: [], hooks: [ours, anothers] };
  readonly #underWay = new Set<string>();
  readonly #haveLeft = new Set<string>();
  #count = 0;

  private constructor(
    private readonly yard: Yard,
    private readonly cloud: AwsSimulator,
    private readonly account: Account,
    private readonly services: Services,
    private readonly violation: (what: string) => void,
  ) {
    account.autoScalingGroups.set('workers', this.#group);
  }

  static async start(yard: Yard, services: Services, violation: (what: string) => void) {
    const cloud = await startAwsSimulator({ keep: 'counts' });
    yard.onCleanup(cloud.stop);
    const scaleIns = new ScaleIns(yard, cloud, cloud.addAccount(), services, violation);
    // This one stays, and must never be marked.
    await scaleIns.launch();
    return scaleIns;
  }

  /** What a coordinator needs to complete the hooks. No drain of the soak runs out of this time. */
  get coordinator() {
    const flags = [
      ...[`--region=${this.account.region}`, '--poll-cloud', '--poll-interval=1s'],
      ...['--cloud-timeout=3s', `--lifecycle-hooks=${ours.name}`],
      ...['--action=drain', '--drain-timeout=20m'],
    ];
    return { flags, env: { ...this.cloud.env, ...this.account.secretData } };
  }

  /** Returns the clear. */
  fail(fault: Fault): () => void {
    return this.cloud.inject({ scope: this.account.accountId }, fault);
  }

  hasHadNotice(providerID: string): boolean {
    return this.#haveLeft.has(providerID.split('/').at(-1) ?? '');
  }

  disagreements(): string[] {
    return [...this.#underWay].map((id) => `the hook of ${id} is left hanging`);
  }

  /** Adds instances with a pod each, and scales them in again. */
  async begin(atOnce = AT_ONCE): Promise<void> {
    while (this.#underWay.size < atOnce) await this.add();
  }

  async add(twist?: Twist): Promise<void> {
    const { plane, patience } = this.yard;
    const { id, service, hook, other, end } = await this.#leave();
    const patchNode = (patch: object, subresource = '') =>
      patience.write(() => plane.patch(`/api/v1/nodes/${id}${subresource}`, patch));
    patience.follow(`scale-in of ${id}`, async () => {
      await service.detached();
      if (twist === 'uncordon') await patchNode({ spec: { unschedulable: null } });
      if (twist === 'secondOwner') {
        await patchNode({
          metadata: { annotations: { 'notices.bellwether.dev/metadata': agentsNotice() } },
        });
      }
      if (twist === 'unreachable') {
        await patchNode(
          { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } },
          '/status',
        );
      }
      await sleep(START_MS);
      await service.replace();
      await service.stopping();
      await sleep(STOP_MS);
      // Whatever has kept the soak from looking, a dead node's pod is given up on in the end.
      if (hook?.result && twist !== 'unreachable') {
        this.violation(`the hook of ${id} ended early, with ${hook.result}`);
      }
      if (twist === 'podReturns') await service.addPod(id);
      if (twist !== 'unreachable') await service.finish();
      const result = await patience.until(() => hook?.result);
      if (result !== 'CONTINUE') this.violation(`the hook of ${id} ended with ${result}`);
      if (other?.result ?? other?.heartbeats[0]) {
        this.violation(`another's hook of ${id} was touched`);
      }
      const { spec } = await patience.until(() =>
        plane.get(`/api/v1/nodes/${id}`).catch(() => false as const),
      );
      if (!spec?.unschedulable) this.violation(`Node ${id} left without a cordon`);
      await end();
      this.completed++;
    });
  }

  /** In the middle of a drain, and after `meanwhile`, a healthy machine takes the Node's name for good. */
  async replaceInMidDrain(meanwhile: () => void): Promise<void> {
    const { id, service, end } = await this.#leave();
    this.yard.patience.follow(`the namesake of ${id}`, async () => {
      await service.detached();
      meanwhile();
      await end();
      await this.launch(id);
      await this.services.place(id);
    });
  }

  /** Its Node is named after it, unless a name is given. */
  async launch(nodeName?: string) {
    const member = { id: resourceId('i', ++this.#count) };
    const { id } = member;
    const providerID = `aws:///${this.account.region}a/${id}`;
    this.account.instances.set(id, { state: 'running' });
    this.#group.instances.push(member);
    await this.yard.patience.write(() =>
      this.yard.plane.createNode(nodeName ?? id, { providerID }),
    );
    return member;
  }

  async #leave() {
    const { plane, patience } = this.yard;
    const member = await this.launch();
    const { id } = member;
    const service = await this.services.place(id);
    this.#underWay.add(id);
    this.#haveLeft.add(id);
    const [hook, other] = beginTransition(this.#group, member, 'TERMINATING');
    const end = async () => {
      this.#group.instances = this.#group.instances.filter((one) => one !== member);
      this.account.instances.set(id, { state: 'terminated' });
      await service.remove();
      await patience.write(() => plane.delete(`/api/v1/nodes/${id}`));
      this.account.instances.delete(id);
      this.#underWay.delete(id);
    };
    return { id, service, hook, other, end };
  }
}
