// Whether a CRD's new CEL rule can refuse an object that the release stored.
import { runInThisContext } from 'node:vm';

const hasField = /has\(self\.(\w+)\)/g;

type Predicate = (has: (field: string) => boolean) => boolean;

/** A rule that is only about which fields are there reads the same in JavaScript. */
function predicateOf(rule: string): Predicate | undefined {
  if (!/^(has\(self\.\w+\)|!=|\|\||&&|[!() ])+$/.test(rule)) return undefined;
  return runInThisContext(`(has) => ${rule.replace(hasField, "has('$1')")}`) as Predicate;
}

/**
 * Tries every set of fields that the released rules allowed. `known` tells of a field that every
 * stored object has, or none. Any other kind of rule follows only from itself.
 */
export function followsFrom(
  rule: string,
  released: readonly string[],
  known: (field: string) => boolean | undefined,
): boolean {
  const alternatives = rule.split(' || ');
  const isWidened = (old: string) => old.split(' || ').every((term) => alternatives.includes(term));
  if (released.some(isWidened)) return true;
  const holds = predicateOf(rule);
  if (!holds) return false;

  const premises = released.flatMap((old) => predicateOf(old) ?? []);
  const named = [...[rule, ...released].join().matchAll(hasField)].map(([, field = '']) => field);
  const free = [...new Set(named)].filter((field) => known(field) === undefined);
  return Array.from({ length: 2 ** free.length }).every((_, bits) => {
    const has = (field: string) => known(field) ?? Boolean(bits & (1 << free.indexOf(field)));
    return holds(has) || !premises.every((premise) => premise(has));
  });
}
