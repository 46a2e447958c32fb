import { heapOf } from './heap.ts';

/**
 * What `JSON.parse` and its reader can hold. The text and its strings may
 * each take two bytes a character, and the three characters of `{},` a hundred times that.
 */
export function jsonLimits({ MiB, advice } = heapOf()) {
  return { maxMiB: MiB / 8, values: MiB * 2500, entries: 100_000, depth: 256, advice };
}

/** The limit that `text` breaks, if any. It builds nothing, so it is quick and takes no memory. */
export function brokenJsonLimit(text: string, limits = jsonLimits()): string | undefined {
  const { entries, depth, advice } = limits;
  /** The entries so far of each list or object that is open. */
  const open: number[] = [];
  let [values, isInString] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') isInString = !isInString;
    else if (isInString) at += char === '\\' ? 1 : 0;
    else if (char === '}' || char === ']') open.pop();
    else if (char === '{' || char === '[' || char === ',') {
      const count = char === ',' ? (open.pop() ?? 0) + 1 : 1;
      if (count > entries) return `it has a list of more than ${entries} entries`;
      if (open.push(count) > depth) return `it is nested more than ${depth} deep`;
      if (++values > limits.values)
        return `it is over the limit of ${limits.values} values${advice}`;
    }
  }
  return undefined;
}
