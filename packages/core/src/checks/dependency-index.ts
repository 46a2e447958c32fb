/** Which checks have read which objects, so that a change to one is answered by a probe at once. */
export class DependencyIndex {
  readonly #byObject = new Map<string, Set<string>>();
  readonly #byCheck = new Map<string, string[]>();

  add(check: string, object: string): void {
    const readers = this.#byObject.get(object) ?? new Set();
    if (readers.has(check)) return;
    this.#byObject.set(object, readers.add(check));
    this.#byCheck.set(check, [...(this.#byCheck.get(check) ?? []), object]);
  }

  of(object: string): string[] {
    return [...(this.#byObject.get(object) ?? [])];
  }

  /** Gives the objects that are left with no reader. */
  forget(check: string): string[] {
    const objects = this.#byCheck.get(check) ?? [];
    this.#byCheck.delete(check);
    return objects.filter((object) => {
      const readers = this.#byObject.get(object);
      readers?.delete(check);
      return readers?.size === 0 && this.#byObject.delete(object);
    });
  }
}
