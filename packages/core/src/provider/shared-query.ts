import { compareText } from '../util/text.ts';
import type { AccountContext, Batch, ProbeContext } from './provider.ts';

/**
 * A question, such as a list by tags, whose answer serves every check that asks the same of the same
 * account, for a tenth of that check's interval. Make each once, at the top of a module. `Query` is
 * plain JSON that holds all that `fetch` needs beyond the account.
 */
export function sharedQuery<Spec, Session, Query, Answer>(
  fetch: (query: Query, account: AccountContext<Spec, Session>) => Promise<Answer>,
): (query: Query, context: Pick<ProbeContext<Spec, Session>, 'together'>) => Promise<Answer> {
  const batch: Batch<Spec, Session, { answer: Answer }> = {
    maxIds: 1,
    async fetch([key = ''], account) {
      return new Map([[key, { answer: await fetch(JSON.parse(key) as Query, account) }]]);
    },
  };
  return async (query, context) => {
    const key = JSON.stringify(query, withSortedKeys);
    const found = (await context.together(batch, [key])).get(key);
    if (!found) throw new Error('a shared query gave no answer');
    return found.answer;
  };
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}
