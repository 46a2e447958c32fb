import { conditionOf, keepWatching, statusViolations, type KubeObject } from '@bellwether/testkit';
import { MAX_DRAINING } from './pool.ts';
import { collectionOf, isOverwritten } from './tenant.ts';
import { adapters, type Environment } from './environment.ts';

const keyOf = (namespace: string | undefined, name: string) => `${namespace ?? ''}/${name}`;

const isMarked = (node: KubeObject | undefined) =>
  node !== undefined && conditionOf(node, 'Terminating')?.status === 'True';

/** When a status was computed, as far as it tells. */
function stampOf({ status }: KubeObject): { generation: number; time: string } {
  const last = status?.lastOperation as { lastUpdateTime?: string } | undefined;
  return { generation: Number(status?.observedGeneration), time: last?.lastUpdateTime ?? '' };
}

/** Sees every version of every check and Node, past the faulty network, and holds each to the truth. */
export class Verifier {
  readonly #objects = new Map<string, KubeObject>();
  readonly #hasTurn = (node: KubeObject) => this.environment.pool.hasTurn(node);
  #stops: (() => void)[] = [];
  versions = 0;
  turns = 0;
  onTurn: (() => void) | undefined;
  onCheckWrite: ((kind: string | undefined) => void) | undefined;

  constructor(
    private readonly environment: Environment,
    private readonly violation: (what: string) => void,
  ) {}

  async watch(): Promise<void> {
    const paths = ['/api/v1/nodes', ...Object.values(adapters).map((one) => collectionOf(one))];
    this.#stops = await Promise.all(
      paths.map((path) =>
        keepWatching(this.environment.plane, path, ({ type, object }) => {
          if (type === 'ADDED' || type === 'MODIFIED') this.#see(object);
          // A watch that starts again adds its objects in no order, so the count is off until then.
          if (type === 'MODIFIED' && this.#hasTurn(object)) this.#judgeTurns();
        }),
      ),
    );
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  /** Where the cluster differs from the simulators' truth now. */
  disagreements(): string[] {
    const ofChecks = this.environment.tenants.flatMap((tenant) =>
      tenant.checkNames.flatMap((name) => {
        const key = keyOf(tenant.namespace, name);
        const difference = tenant.disagreement(this.#objects.get(key));
        return difference ? `${tenant.adapter.kind} ${key} ${difference}` : [];
      }),
    );
    const ofNodes = this.environment.machines.flatMap(({ nodeName, hasNotice }) => {
      const node = this.#objects.get(keyOf(undefined, nodeName));
      const agrees = isMarked(node) === hasNotice && !!node?.spec?.unschedulable === hasNotice;
      return agrees
        ? []
        : `Node ${nodeName} should ${hasNotice ? '' : 'not '}be marked and cordoned`;
    });
    const { pool, scaleIns } = this.environment;
    return [...ofChecks, ...ofNodes, ...pool.disagreements(), ...scaleIns.disagreements()];
  }

  #see(object: KubeObject): void {
    const { namespace, name } = object.metadata;
    const key = keyOf(namespace, name);
    const before = this.#objects.get(key);
    if (before?.metadata.resourceVersion === object.metadata.resourceVersion) return;
    this.#objects.set(key, object);
    this.versions++;
    if (this.#hasTurn(object) && !(before && this.#hasTurn(before))) {
      this.turns++;
      this.onTurn?.();
    }
    const problems = namespace ? this.#judgeCheck(object, before) : this.#judgeNode(object);
    for (const problem of problems)
      this.violation(`${key}: ${problem}: ${JSON.stringify(object.status)}`);
  }

  #judgeTurns(): void {
    const names = [...this.#objects.values()]
      .filter(this.#hasTurn)
      .map(({ metadata }) => metadata.name);
    if (names.length > MAX_DRAINING) this.violation(`too many turns: ${names.join(', ')}`);
  }

  #judgeNode(node: KubeObject): string[] {
    const machine = this.environment.machines.find(
      ({ nodeName }) => nodeName === node.metadata.name,
    );
    const hasCause =
      machine?.hasHadNotice ??
      this.environment.scaleIns.hasHadNotice(String(node.spec?.providerID));
    // These machines have no maintenance, so that condition is another tool's.
    const isLifted = machine && conditionOf(node, 'MaintenanceScheduled')?.status === 'False';
    return [
      ...(isMarked(node) && !hasCause ? ['falsely marked'] : []),
      ...(isLifted ? ["another tool's condition is turned off"] : []),
    ];
  }

  #judgeCheck(check: KubeObject, before: KubeObject | undefined): string[] {
    const { status, metadata } = check;
    if (!status?.conditions) return [];
    this.onCheckWrite?.(check.kind);
    const tenant = this.environment.tenants.find(
      ({ namespace }) => namespace === metadata.namespace,
    );
    const [now, earlier] = [
      stampOf(check),
      before?.metadata.uid === metadata.uid && before && stampOf(before),
    ];
    const isOlder = earlier && (now.generation < earlier.generation || now.time < earlier.time);
    return [
      // The other writer keeps to no invariant. Its text has to be gone before all agrees.
      ...(isOverwritten(status) ? [] : statusViolations(status)),
      ...(status.failureReason && !tenant?.hasHadCause ? ['a false terminal failure'] : []),
      ...(isOlder ? ['an older status written over a newer one'] : []),
    ];
  }
}
