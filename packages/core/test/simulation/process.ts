// One program's clock and its KubeClient, which a test can crash, freeze or cut off.
import { hasStatus } from '../../src/kube/api-error.ts';
import { childController, TimeoutError } from '../../src/util/timeout.ts';
import { RemoteClock } from '../../src/util/remote-clock.ts';
import { matches } from './api-server.ts';

const pathPattern =
  /^\/(?:api|apis\/[^/]+)\/v1\/(?:namespaces\/([^/]+)\/)?([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

function parse(path) {
  const [, namespace, plural, name, subresource] = pathPattern.exec(path);
  return { namespace, plural, name, subresource };
}

export class Process {
  readonly namespace = 'bellwether';
  readonly life = childController(undefined);
  isAlive = true;
  #thawsAt = 0;
  #reconnectsAt = 0;
  #silences = 0;

  /** `skew` is how far its own clock is off, in seconds. */
  constructor(
    private readonly cluster,
    readonly name,
    skew = 0,
  ) {
    const { time } = cluster;
    const startedAt = time.now;
    this.clock = {
      now: () => time.now + skew * 1000,
      elapsed: () => time.now - startedAt,
      after: (delayMs, action) => {
        const fire = () => {
          if (time.now < this.#thawsAt) cancel = time.after(this.#thawsAt - time.now, fire);
          else if (this.isAlive) action();
        };
        let cancel = time.after(delayMs, fire);
        return () => cancel();
      },
    };
    this.serverClock = new RemoteClock(this.clock);
    this.hasSkew = skew !== 0;
    const say = (level) => (fields, message) =>
      cluster.logs.push({ by: name, level, at: time.seconds, message: message ?? fields });
    const [info, warn, error] = ['info', 'warn', 'error'].map(say);
    const log = { info, warn, error, debug: () => undefined, child: () => log };
    this.context = { clock: this.clock, log, signal: this.life.signal };
  }

  /** What it has sent still arrives. */
  crash() {
    this.isAlive = false;
  }

  stop() {
    this.life.abort();
  }

  freeze(seconds) {
    // An earlier thaw would let later events of a watch overtake those that wait.
    this.#thawsAt = Math.max(this.#thawsAt, this.cluster.time.now + seconds * 1000);
  }

  /** Its watches tell nothing more, and do not end. */
  silenceWatches() {
    this.#silences++;
  }

  /** Nothing that it sends arrives. */
  cutOff(seconds) {
    this.#reconnectsAt = this.cluster.time.now + seconds * 1000;
    this.silenceWatches();
  }

  get #isConnected() {
    return this.isAlive && this.cluster.time.now >= this.#reconnectsAt;
  }

  withOwnSockets() {
    return this;
  }

  get(path, options) {
    const target = { ...parse(path), fieldSelector: options?.query?.fieldSelector };
    return this.#call({ verb: target.name ? 'get' : 'list', ...target }, options);
  }

  getIfPresent(path, options) {
    return this.get(path, options).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
    });
  }

  create(path, body, options) {
    const target = parse(path);
    return this.#call({ verb: target.subresource ? 'evict' : 'create', ...target, body }, options);
  }

  patch(path, _type, body, options) {
    return this.#call({ verb: 'patch', ...parse(path), body }, options);
  }

  delete(path, body, options) {
    return this.#call({ verb: 'delete', ...parse(path), body }, options);
  }

  #call(request, { timeoutMs = 15_000 } = {}) {
    const { cluster, clock } = this;
    const sentAt = clock.elapsed();
    return new Promise((resolve, reject) => {
      const cancel = clock.after(timeoutMs, () => reject(new TimeoutError(timeoutMs)));
      if (!this.#isConnected) return;
      cluster.receive({ ...request, by: this.name }, (error, reply) => {
        if (this.hasSkew)
          this.serverClock.onReply(new Date(cluster.time.now).toUTCString(), sentAt);
        const answer = () => (error ? reject(error) : resolve(reply));
        if (!this.#isConnected) return;
        cancel();
        if (cluster.time.now < this.#thawsAt) clock.after(0, answer);
        else answer();
      });
    });
  }

  /** As on a real server, a watch hears of a write only after the writer has. */
  stream(path, { query, timeoutMs, signal }, onItem) {
    const { api } = this.cluster;
    const target = { ...parse(path), fieldSelector: query.fieldSelector };
    const silences = this.#isConnected ? this.#silences : -1;
    const isSilent = () => silences !== this.#silences;
    return new Promise((resolve, reject) => {
      const listener = (change) => {
        if (change.plural !== target.plural || !matches(change.object, target)) return;
        this.clock.after(this.cluster.watchLagMs(target.plural), () => {
          if (api.listeners.has(listener) && !isSilent()) onItem(change);
        });
      };
      const end = (error) => {
        cancel();
        api.listeners.delete(listener);
        signal.removeEventListener('abort', onAbort);
        if (error) reject(error);
        else resolve();
      };
      const onAbort = () => end(signal.reason);
      const lastsMs = query.timeoutSeconds * 1000;
      let cancel = this.clock.after(lastsMs, () => {
        if (!isSilent()) return end();
        cancel = this.clock.after(timeoutMs - lastsMs, () => end(new TimeoutError(timeoutMs)));
      });
      signal.addEventListener('abort', onAbort);
      api.changes.slice(Number(query.resourceVersion)).forEach(listener);
      api.listeners.add(listener);
    });
  }
}
