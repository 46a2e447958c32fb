import { conditionOf, type ControlPlane, type KubeObject } from '@bellwether/testkit';
import type { Adapter, ContractAccount, ResourceState } from '@bellwether/testkit/contract';

export const shards = ['a', 'b'] as const;
const CHECKS = 4;
export const INTERVAL_MS = 2000;
const FOREIGN_MESSAGE = 'Another writer was here.';

export const isOverwritten = (status: unknown): boolean =>
  JSON.stringify(status).includes(FOREIGN_MESSAGE);

export const collectionOf = ({ apiVersion, kind }: Adapter, namespace?: string): string =>
  `/apis/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase()}s`;

/** A namespace with an account, its Secret and its checks, and the truth about them. */
export class Tenant {
  readonly checkNames = Array.from({ length: CHECKS }, (_, index) => `check-${index}`);
  #state: ResourceState = 'ready';
  #secret: 'right' | 'wrong' | 'deleted' = 'right';
  #isPermitted = true;
  /** Whether it has needed a person at any time since all was last seen to agree. */
  hasHadCause = false;

  constructor(
    private readonly plane: ControlPlane,
    readonly adapter: Adapter,
    readonly account: ContractAccount,
    readonly namespace: string,
  ) {}

  put(state: ResourceState): void {
    this.account.put((this.#state = state));
  }

  permit(isPermitted: boolean): void {
    this.account.setPermitted((this.#isPermitted = isPermitted));
    this.hasHadCause ||= !isPermitted;
  }

  async putSecret(which: 'right' | 'wrong'): Promise<void> {
    const { account, namespace } = this;
    const [password = ''] = account.secrets();
    const stringData = account.secretDataWith(which === 'right' ? password : 'a-wrong-password');
    this.#secret = which;
    this.hasHadCause ||= which === 'wrong';
    const metadata = { namespace, name: 'cloud' };
    await this.plane.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData });
  }

  /** The cloud drops the old password first, so for a moment the Secret is wrong. */
  async rotate(): Promise<void> {
    this.hasHadCause = true;
    this.account.rotatePassword();
    await this.putSecret('right');
  }

  async deleteSecret(): Promise<void> {
    if (this.#secret === 'deleted') return;
    this.#secret = 'deleted';
    await this.plane.delete(`/api/v1/namespaces/${this.namespace}/secrets/cloud`);
  }

  async annotateSecret(): Promise<void> {
    const metadata = { annotations: { 'example.com/touched': String(performance.now()) } };
    await this.plane.patch(`/api/v1/namespaces/${this.namespace}/secrets/cloud`, { metadata });
  }

  /** As a controller with other findings would. */
  async overwriteStatuses(): Promise<void> {
    const patch = [{ op: 'replace', path: '/status/conditions/1/message', value: FOREIGN_MESSAGE }];
    for (const name of this.checkNames) {
      const path = `${collectionOf(this.adapter, this.namespace)}/${name}/status?fieldManager=another`;
      await this.plane.patch(path, patch, 'json');
    }
  }

  async createCheck(name: string): Promise<void> {
    const { adapter, account } = this;
    const shard = shards[this.checkNames.indexOf(name) % shards.length];
    await this.plane.create(collectionOf(adapter, this.namespace), {
      apiVersion: adapter.apiVersion,
      kind: adapter.kind,
      metadata: { name, labels: { shard } },
      spec: {
        credentialsRef: { name: 'cloud' },
        interval: `${INTERVAL_MS / 1000}s`,
        ...account.scope,
        ...account.section,
      },
    });
  }

  async remakeCheck(name: string): Promise<void> {
    await this.plane.delete(`${collectionOf(this.adapter, this.namespace)}/${name}`);
    await this.createCheck(name);
  }

  async editCheck(name: string, interval: string): Promise<void> {
    const path = `${collectionOf(this.adapter, this.namespace)}/${name}`;
    await this.plane.patch(path, { spec: { interval } });
  }

  get needsPerson(): boolean {
    return ['Unauthenticated', 'Unauthorized'].includes(this.#trueReason);
  }

  get #trueReason(): string {
    if (this.#secret === 'deleted') return 'CredentialsNotFound';
    if (this.#secret === 'wrong') return 'Unauthenticated';
    if (!this.#isPermitted) return 'Unauthorized';
    return this.#state === 'ready' ? 'Ready' : this.adapter.reasons[this.#state];
  }

  /** How a check's status differs from the truth, if it does. A verdict that grace holds is no answer. */
  disagreement(check: KubeObject | undefined): string | undefined {
    const { status, metadata } = check ?? {};
    const agrees =
      check !== undefined &&
      status?.observedGeneration === metadata?.generation &&
      conditionOf(check, 'Ready')?.reason === this.#trueReason &&
      (status?.failureReason !== undefined) === this.needsPerson &&
      !isOverwritten(status) &&
      !JSON.stringify(status?.findings).includes('heldSince');
    return agrees ? undefined : `should read ${this.#trueReason}: ${JSON.stringify(status)}`;
  }
}
