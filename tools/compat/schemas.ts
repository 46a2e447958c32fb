// JSON schemas, of chart values and of CRDs, as one line for each field.
import { isDeepStrictEqual } from 'node:util';
import { followsFrom } from './cel-rules.ts';

export type Keywords = Record<string, unknown>;
/** By path: `.a.b` is a property, `[]` an array's items, `.*` any value and `{}` any key of a map. */
export type Fields = Record<string, Keywords>;

const prose = ['$schema', 'title', 'description', 'deprecated', 'examples'];
const nested = { items: '[]', additionalProperties: '.*', propertyNames: '{}' };
const isObject = (value: unknown): value is Keywords => typeof value === 'object' && value !== null;
const listOf = (value: unknown): unknown[] => [value ?? []].flat();

/** `defaults` are a chart's values; each lands on the field that has no properties of its own. */
export function fieldsOf(schema: Keywords, defaults?: unknown, path = ''): Fields {
  const own: Keywords = {};
  const fields: Fields = { [path || '.']: own };
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword === 'properties') {
      for (const [name, child] of Object.entries(value as Fields)) {
        const given = isObject(defaults) ? defaults[name] : undefined;
        Object.assign(fields, fieldsOf(child, given, `${path}.${name}`));
      }
    } else if (keyword in nested && isObject(value)) {
      const step = nested[keyword as keyof typeof nested];
      Object.assign(fields, fieldsOf(value, undefined, path + step));
    } else if (keyword === 'x-kubernetes-validations') {
      own.rules = (value as Keywords[]).map(({ rule }) => rule);
    } else if (!prose.includes(keyword)) own[keyword] = value;
  }
  if (defaults !== undefined && !schema.properties) own.default = defaults;
  return fields;
}

const includesAll = (list: unknown, items: unknown) =>
  listOf(items).every((item) => listOf(list).includes(item));

/** Where it can't be decided, as for a pattern, only the same or none will do. */
function allowsAsMuch(keyword: string, was: unknown, is: unknown): boolean {
  if (isDeepStrictEqual(was, is)) return true;
  if (['default', 'x-kubernetes-list-type', 'x-kubernetes-list-map-keys'].includes(keyword)) {
    return keyword === 'default' && was === undefined;
  }
  if (['nullable', 'x-kubernetes-preserve-unknown-fields'].includes(keyword)) return is === true;
  if (is === undefined) return true;
  if (keyword === 'required') return includesAll(was, is);
  if (keyword === 'additionalProperties') return is === true;
  if (was === undefined) return false;
  if (keyword === 'enum') return includesAll(is, was);
  if (keyword === 'type') {
    return includesAll([...listOf(is), ...(includesAll(is, 'number') ? ['integer'] : [])], was);
  }
  if (/^(min|exclusiveMin)/.test(keyword)) return Number(is) <= Number(was);
  return /^(max|exclusiveMax)/.test(keyword) && Number(is) >= Number(was);
}

const show = (value: unknown) => (value === undefined ? 'unset' : JSON.stringify(value));

/** `prunes` is for a CRD, which stores no unknown field: naming a new one there narrows nothing. */
export function compareFields(released: Fields, today: Fields, { prunes = false } = {}): string[] {
  const narrowed = (path: string, was: Keywords, is: Keywords) =>
    Object.keys({ ...was, ...is })
      .filter((keyword) => !allowsAsMuch(keyword, was[keyword], is[keyword]))
      .map((keyword) => `${path}: ${keyword} was ${show(was[keyword])}, is ${show(is[keyword])}`);

  return Object.entries({ ...today, ...released }).flatMap(([path]) => {
    const [was, is] = [released[path], today[path]];
    if (was && is) {
      // A required field was always there, and one that was pruned never.
      const has = (field: string) => {
        if (listOf(was.required).includes(field)) return true;
        return prunes && !(`${path.replace(/\.$/, '')}.${field}` in released) ? false : undefined;
      };
      const rules = listOf(is.rules).filter(
        (rule) => !followsFrom(String(rule), listOf(was.rules).map(String), has),
      );
      return narrowed(path, was, { ...is, rules: rules.length > 0 ? rules : undefined });
    }
    if (was) return path.endsWith('{}') ? [] : `${path} is lost`;
    const parent = released[path.replace(/(\.[^.[{]+|\[]|\{})$/, '') || '.'];
    const wasClosed = parent?.additionalProperties === false || (prunes && !path.endsWith('{}'));
    return parent && is && !wasClosed ? narrowed(path, {}, is) : [];
  });
}
