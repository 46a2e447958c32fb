// The little of an API server that a drain needs. Objects are never changed in place.
import { isDeepStrictEqual } from 'node:util';
import { ApiError } from '../../src/kube/api-error.ts';

export const exclusionLabel = 'node.kubernetes.io/exclude-from-external-load-balancers';
export const stamp = (at) => `${new Date(at).toISOString().slice(0, 19)}Z`;
export const conditionOf = (object, type) =>
  object?.status?.conditions?.find((one) => one.type === type);
export const isReady = (object) => conditionOf(object, 'Ready')?.status === 'True';
export const isServing = (pod) => isReady(pod) && !pod.metadata.deletionTimestamp;
export const isFinished = (pod) => pod.status.phase === 'Succeeded';
export const selects = (budget, { metadata }) =>
  budget.metadata.namespace === metadata.namespace &&
  budget.spec.selector.matchExpressions[0].values.includes(metadata.labels.app);

const keyOf = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);
const mergeKeys = { conditions: 'type', ownerReferences: 'uid' };

/** A strategic merge patch. */
function merged(object, patch, field) {
  if (Array.isArray(patch)) {
    const key = mergeKeys[field];
    if (!key) return patch;
    const old = object ?? [];
    const inPatch = (item) => patch.find((other) => other[key] === item[key]);
    const added = patch.filter((item) => !old.some((other) => other[key] === item[key]));
    const changed = old.map((item) => merged(item, inPatch(item) ?? {}));
    return [...changed, ...added].filter((item) => !item.$patch);
  }
  if (typeof patch !== 'object') return patch;
  const result = { ...object };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(result, key);
    else if (value !== undefined) result[key] = merged(result[key], value, key);
  }
  return result;
}

/** The fields of a Node whose manager is tracked. Whoever changes one takes it over. */
const managed = [
  [(node) => node.spec.unschedulable, { 'f:spec': { 'f:unschedulable': {} } }],
  [
    (node) => node.metadata.labels?.[exclusionLabel],
    { 'f:metadata': { 'f:labels': { [`f:${exclusionLabel}`]: {} } } },
  ],
  [
    (node) => conditionOf(node, 'MaintenanceScheduled')?.message,
    {
      'f:status': { 'f:conditions': { 'k:{"type":"MaintenanceScheduled"}': { 'f:message': {} } } },
    },
  ],
];

function withManagers(before, after, manager) {
  let { managedFields } = before.metadata;
  for (const [valueOf, fieldsV1] of managed) {
    if (valueOf(before) === valueOf(after)) continue;
    managedFields = managedFields.filter((entry) => entry.fieldsV1 !== fieldsV1);
    if (valueOf(after)) managedFields.push({ manager, fieldsV1 });
  }
  return { ...after, metadata: { ...after.metadata, managedFields } };
}

export function matches({ metadata, spec }, { namespace, fieldSelector }) {
  const [field, value] = fieldSelector?.split('=') ?? [];
  if (namespace && namespace !== metadata.namespace) return false;
  return !field || (field === 'spec.nodeName' ? spec.nodeName : metadata.name) === value;
}

export class ApiServer {
  /** Every change, oldest first. An object's resourceVersion is its place here, from 1. */
  readonly changes = [];
  readonly listeners = new Set();
  readonly #objects = new Map();

  constructor(private readonly time) {}

  #of(plural) {
    if (!this.#objects.has(plural)) this.#objects.set(plural, new Map());
    return this.#objects.get(plural);
  }

  list(plural) {
    return [...this.#of(plural).values()];
  }

  find(plural, ref) {
    return this.#of(plural).get(keyOf(ref));
  }

  get(plural, ref) {
    const object = this.find(plural, ref);
    if (!object) throw new ApiError(404, `${plural} "${ref.name}" not found`);
    return object;
  }

  create(plural, object) {
    if (this.find(plural, object.metadata)) throw new ApiError(409, 'it exists already');
    const given = { uid: `uid-${this.changes.length}`, creationTimestamp: stamp(this.time.now) };
    return this.#store(plural, 'ADDED', { ...object, metadata: { ...given, ...object.metadata } });
  }

  patch(plural, ref, patch, manager = 'kubectl') {
    const before = this.get(plural, ref);
    const { uid, resourceVersion } = { ...before.metadata, ...patch.metadata };
    if (resourceVersion !== before.metadata.resourceVersion) {
      throw new ApiError(409, 'the object has been modified');
    }
    if (uid !== before.metadata.uid) throw new ApiError(422, 'metadata.uid: field is immutable');
    const after = merged(before, patch);
    if (isDeepStrictEqual(before, after)) return before;
    const object = plural === 'nodes' ? withManagers(before, after, manager) : after;
    return this.#store(plural, 'MODIFIED', object);
  }

  remove(plural, ref) {
    return this.#store(plural, 'DELETED', this.get(plural, ref));
  }

  /** A second deletion can only shorten the first, and counts from when that began. */
  deletePod(ref, { gracePeriodSeconds, preconditions } = {}) {
    const pod = this.get('pods', ref);
    const { uid, deletionTimestamp, deletionGracePeriodSeconds: earlier } = pod.metadata;
    if ((preconditions?.uid ?? uid) !== uid) throw new ApiError(409, 'Precondition failed');
    if (!pod.spec.nodeName || isFinished(pod)) return this.remove('pods', ref);
    const grace = gracePeriodSeconds ?? earlier ?? pod.spec.terminationGracePeriodSeconds;
    if (grace >= earlier) return pod;
    const from = deletionTimestamp ? Date.parse(deletionTimestamp) - earlier * 1000 : this.time.now;
    return this.patch('pods', ref, {
      metadata: {
        deletionTimestamp: stamp(from + grace * 1000),
        deletionGracePeriodSeconds: grace,
      },
    });
  }

  budgetsOf(pod) {
    const isExempt = pod.status.phase !== 'Running' || pod.metadata.deletionTimestamp;
    return isExempt ? [] : this.list('poddisruptionbudgets').filter((one) => selects(one, pod));
  }

  evict(ref, { deleteOptions }) {
    const pod = this.get('pods', ref);
    const [budget, second] = this.budgetsOf(pod);
    if (second) throw new ApiError(500, 'This pod has more than one PodDisruptionBudget');
    const { disruptionsAllowed, currentHealthy, desiredHealthy } = budget?.status ?? {};
    if (budget && (isReady(pod) || currentHealthy < desiredHealthy)) {
      if (disruptionsAllowed <= 0) {
        const cause = `The disruption budget ${budget.metadata.name} needs ${desiredHealthy} healthy pods`;
        throw new ApiError(429, "Cannot evict pod as it would violate the pod's budget.", [cause]);
      }
      const status = { disruptionsAllowed: disruptionsAllowed - 1 };
      this.patch('poddisruptionbudgets', budget.metadata, { status });
    }
    return this.deletePod(ref, deleteOptions);
  }

  #store(plural, type, { metadata, ...fields }) {
    const resourceVersion = String(this.changes.length + 1);
    const object = { ...fields, metadata: { ...metadata, resourceVersion } };
    if (type === 'DELETED') this.#of(plural).delete(keyOf(metadata));
    else this.#of(plural).set(keyOf(metadata), object);
    const change = { plural, type, object, at: this.time.seconds };
    this.changes.push(change);
    for (const listener of this.listeners) listener(change);
    return object;
  }
}
