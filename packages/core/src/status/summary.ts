import { compareText } from '../util/text.ts';
import { outcomeRank, ready, type Finding } from './finding.ts';

const namedAtMost = 5;

/** The first few in a stable order, and how many more there are. */
export function listSome(names: readonly string[]): string {
  const first = names.toSorted(compareText).slice(0, namedAtMost).join(', ');
  return names.length > namedAtMost ? `${first} and ${names.length - namedAtMost} more` : first;
}

/**
 * One finding for a section that names many resources, with the outcome, reason and advice of the
 * worst. Each resource's message is its state alone, such as `not found` or `stopped`, which gives
 * "1 of 250 instances not found (i-1); 2 stopped (i-2, i-3)".
 */
export function summarizeFindings(plural: string, byName: ReadonlyMap<string, Finding>): Finding {
  const unready = [...byName]
    .filter(([, { outcome }]) => outcome !== 'ready')
    .sort(
      ([nameA, a], [nameB, b]) =>
        outcomeRank[a.outcome] - outcomeRank[b.outcome] ||
        compareText(a.reason, b.reason) ||
        compareText(nameA, nameB),
    );
  const worst = unready[0]?.[1];
  if (!worst) return ready(`${byName.size} of ${byName.size} ${plural} ready`);

  const namesByState = new Map<string, string[]>();
  for (const [name, { message }] of unready) {
    namesByState.set(message, [...(namesByState.get(message) ?? []), name]);
  }
  const parts = [...namesByState].map(([state, names], index) => {
    const count = index === 0 ? `${names.length} of ${byName.size} ${plural}` : names.length;
    return `${count} ${state} (${listSome(names)})`;
  });
  return { ...worst, message: parts.join('; ') };
}
