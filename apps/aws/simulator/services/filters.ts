// EC2's and Auto Scaling's filters: a resource must match them all, each by any of its values.
import type { Tagged } from '../cloud.ts';
import { ApiError, listParam } from '../protocol.ts';

const MAX_FILTER_VALUES = 200;

/** `*` and `?` are wildcards, unless a backslash escapes them. */
function matcherOf(values: string[]): (text: string) => boolean {
  const literals = new Set(values.filter((value) => !/[*?\\]/.test(value)));
  const wildcards: Record<string, string> = { '*': '.*', '?': '.?' };
  const patterns = values
    .filter((value) => !literals.has(value))
    .map((value) =>
      value.replace(/\\?./g, (token) => wildcards[token] ?? token.slice(-1).replace(/\W/, '\\$&')),
    )
    .map((source) => new RegExp(`^${source}$`));
  return (text) => literals.has(text) || patterns.some((pattern) => pattern.test(text));
}

export type Fields<Value> = Record<string, (id: string, value: Value) => string>;

const dialects = {
  ec2: { list: 'Filter', values: 'Value' },
  autoscaling: { list: 'Filters.member', values: 'Values.member' },
};

/** `fields` are the filters that the action has beside those for tags. */
export function filterOf<Value extends Tagged>(
  params: URLSearchParams,
  service: keyof typeof dialects,
  fields: Fields<Value> = {},
): (id: string, value: Value) => boolean {
  const dialect = dialects[service];
  const tests: ((id: string, value: Value) => boolean)[] = [];
  for (let index = 1; params.has(`${dialect.list}.${index}.Name`); index++) {
    const name = params.get(`${dialect.list}.${index}.Name`) ?? '';
    const values = listParam(params, `${dialect.list}.${index}.${dialect.values}`);
    if (values.length > MAX_FILTER_VALUES) {
      const text = `The maximum number of filter values specified on a single call is ${MAX_FILTER_VALUES}`;
      throw new ApiError(400, 'FilterLimitExceeded', text);
    }
    const matches = matcherOf(values);
    const field = fields[name];
    if (field) tests.push((id, value) => matches(field(id, value)));
    else if (name === 'tag-key') tests.push((_, { tags = {} }) => Object.keys(tags).some(matches));
    else if (name.startsWith('tag:')) {
      tests.push((_, { tags = {} }) =>
        Object.entries(tags).some(([key, value]) => `tag:${key}` === name && matches(value)),
      );
    } else throw new ApiError(400, 'InvalidParameterValue', `The filter '${name}' is invalid`);
  }
  return (id, value) => tests.every((test) => test(id, value));
}
