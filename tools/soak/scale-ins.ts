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
import { ApiError, createPod, waitFor, type ControlPlane } from '@bellwether/testkit';
import type { Yard } from './machines.ts';

const AT_ONCE = 3;
/** How long a pod takes to stop. */
const STOP_MS = 4000;
const ours = { name: 'drain', transition: 'TERMINATING', heartbeatTimeout: 180 } as const;
const anothers = { name: 'backup', transition: 'TERMINATING' } as const;

export class ScaleIns {
  completed = 0;
  readonly #group: AutoScalingGroup = { desired: 1, instances: [], hooks: [ours, anothers] };
  readonly #underWay = new Set<string>();
  readonly #haveLeft = new Set<string>();
  readonly #stopping = new AbortController();
  #count = 0;

  private constructor(
    private readonly plane: ControlPlane,
    private readonly cloud: AwsSimulator,
    private readonly account: Account,
    private readonly namespace: string,
    private readonly violation: (what: string) => void,
  ) {
    account.autoScalingGroups.set('workers', this.#group);
  }

  static async start({ plane, onCleanup }: Yard, violation: (what: string) => void) {
    const cloud = await startAwsSimulator({ keep: 'counts' });
    onCleanup(cloud.stop);
    const namespace = await plane.createNamespace();
    const scaleIns = new ScaleIns(plane, cloud, cloud.addAccount(), namespace, violation);
    onCleanup(() => scaleIns.#stopping.abort());
    // This one stays, and must never be marked.
    await scaleIns.#launch();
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

  hasHadNotice(nodeName: string): boolean {
    return this.#haveLeft.has(nodeName);
  }

  disagreements(): string[] {
    return [...this.#underWay].map((id) => `the hook of ${id} is left hanging`);
  }

  /** Adds instances with a pod each, and scales them in again. */
  async begin(): Promise<void> {
    while (this.#underWay.size < AT_ONCE) {
      const member = await this.#launch();
      const { id } = member;
      const pod = await createPod(this.plane, id, { namespace: this.namespace, nodeName: id });
      this.#underWay.add(id);
      this.#haveLeft.add(id);
      const [hook, other] = beginTransition(this.#group, member, 'TERMINATING');

      const see = async () => {
        await this.#until(async () => hook?.result ?? (await pod.state()) === 'stopping');
        await sleep(STOP_MS);
        if (hook?.result) this.violation(`the hook of ${id} ended early, with ${hook.result}`);
        await this.#untilGone(pod.finish);
        const result = await this.#until(() => hook?.result);
        if (result !== 'CONTINUE') this.violation(`the hook of ${id} ended with ${result}`);
        if (other?.result ?? other?.heartbeats[0]) {
          this.violation(`another's hook of ${id} was touched`);
        }
        this.#group.instances = this.#group.instances.filter((one) => one !== member);
        this.account.instances.set(id, { state: 'terminated' });
        await this.#untilGone(() => this.plane.delete(`/api/v1/nodes/${id}`));
        this.account.instances.delete(id);
        this.#underWay.delete(id);
        this.completed++;
      };
      see().catch((error: unknown) => {
        if (!this.#stopping.signal.aborted) this.violation(`scale-in of ${id}: ${String(error)}`);
      });
    }
  }

  async #launch() {
    const member = { id: resourceId('i', ++this.#count) };
    const { id } = member;
    this.account.instances.set(id, { state: 'running' });
    this.#group.instances.push(member);
    await this.plane.createNode(id, { providerID: `aws:///${this.account.region}a/${id}` });
    return member;
  }

  /** It outlasts an API server that is away. The round's own limit comes first. */
  #until<T>(probe: () => T | undefined | false | Promise<T | undefined | false>): Promise<T> {
    const slowly = () => sleep(200).then(probe);
    return waitFor('its next step', slowly, { timeoutMs: 900_000, signal: this.#stopping.signal });
  }

  #untilGone(remove: () => Promise<unknown>): Promise<boolean> {
    const isGone = (error: unknown) => error instanceof ApiError && error.status === 404;
    return this.#until(() => remove().then(() => true, isGone));
  }
}
