import { ApiError } from '../src/kube/api-error.ts';
import { pathOf } from '../src/kube/resource.ts';
import { untilAborted } from '../src/util/clock.ts';

/**
 * An in-memory stand-in for KubeClient, for tests on a fake clock. It serves get, list and watch
 * across all namespaces, status patches with their version check, and Events.
 */
export class FakeClient {
  /** Each status that was written, oldest first. */
  readonly statusWrites = [];
  readonly events = [];
  /** Runs before a status patch is applied. It may throw, or change the object. */
  beforeStatusWrite = () => undefined;
  readonly #objects = new Map();
  readonly #watchers = new Set();
  #version = 0;

  read(resource, ref) {
    return this.#objects.get(pathOf(resource, ref))?.object;
  }

  /** Stores the object as it is given, under a new resourceVersion. */
  put(resource, { metadata, ...fields }) {
    const object = JSON.parse(
      JSON.stringify({ ...fields, metadata: { ...metadata, resourceVersion: this.#next() } }),
    );
    const type = this.read(resource, metadata) ? 'MODIFIED' : 'ADDED';
    this.#objects.set(pathOf(resource, metadata), { resource, object });
    this.#notify(resource, { type, object });
    return object;
  }

  remove(resource, ref) {
    const object = this.read(resource, ref);
    this.#objects.delete(pathOf(resource, ref));
    this.#notify(resource, { type: 'DELETED', object });
  }

  withOwnSockets() {
    return this;
  }

  /** Reads one object, or lists a resource. */
  async get(path) {
    if (path.includes('/namespaces/')) {
      return (await this.getIfPresent(path)) ?? Promise.reject(new ApiError(404, 'not found'));
    }
    const items = [...this.#objects.values()]
      .filter(({ resource }) => pathOf(resource, {}) === path)
      .map(({ object }) => object);
    return { metadata: { resourceVersion: String(this.#version) }, items };
  }

  async getIfPresent(path) {
    return this.#objects.get(path)?.object;
  }

  async create(_path, event) {
    this.events.push(event);
  }

  async patch(path, _type, [{ value: resourceVersion }, { value: status }]) {
    this.beforeStatusWrite();
    const stored = this.#objects.get(path.replace(/\/status$/, ''));
    if (!stored) throw new ApiError(404, 'not found');
    if (stored.object.metadata.resourceVersion !== resourceVersion) {
      throw new ApiError(409, 'the object has been modified');
    }
    this.statusWrites.push(status);
    return this.put(stored.resource, { ...stored.object, status });
  }

  async stream(path, { signal }, onItem) {
    const watcher = { path, onItem };
    this.#watchers.add(watcher);
    await untilAborted(signal);
    this.#watchers.delete(watcher);
  }

  #next() {
    return String(++this.#version);
  }

  /** As on a real server, a watch hears of a write only after the writer has. */
  #notify(resource, event) {
    for (const { path, onItem } of this.#watchers) {
      if (path === pathOf(resource, {})) setTimeout(onItem, 1, event);
    }
  }
}
