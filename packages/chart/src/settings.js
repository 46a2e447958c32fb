// A setting is declared once, and gives a chart's default, its comment, its schema and its flag.
import { Document, isScalar, visit } from 'yaml';
import * as z from 'zod';

const duration = { pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$' };
const namedSchemas = { duration, optionalDuration: { anyOf: [{ const: '' }, duration] } };

const settingSchema = z.strictObject({
  default: z.json(),
  help: z.string(),
  /** Whether it goes to the program, as the flag of the same name. */
  flag: z.boolean().optional(),
  /** JSON Schema, beyond the type of the default, or the name of one above. */
  schema: z
    .union([
      z.enum(['duration', 'optionalDuration']).transform((name) => namedSchemas[name]),
      z.record(z.string(), z.json()),
    ])
    .optional(),
});

/**
 * @typedef {z.infer<typeof settingSchema>} Setting
 * @typedef {Map<string, Setting | Group>} Group
 */

const mapping = z.record(z.string(), z.unknown());

/**
 * Merges YAML trees whose leaves have a `default`. A later leaf may restate a part of an earlier one.
 * @param {unknown[]} layers
 * @returns {Group}
 */
export function mergeSettings(layers) {
  const trees = layers.map((layer) => mapping.parse(layer));
  const names = new Set(trees.flatMap((tree) => Object.keys(tree)));
  return new Map(
    [...names].map((name) => {
      const parts = trees.flatMap((tree) => (name in tree ? [mapping.parse(tree[name])] : []));
      const isLeaf = parts.some((part) => 'default' in part);
      return [
        name,
        isLeaf ? settingSchema.parse(Object.assign({}, ...parts)) : mergeSettings(parts),
      ];
    }),
  );
}

/**
 * @param {Group} group
 * @param {(setting: Setting) => unknown} ofSetting
 * @param {(members: Record<string, unknown>) => Record<string, unknown>} [ofGroup]
 * @returns {Record<string, unknown>}
 */
function fold(group, ofSetting, ofGroup = (members) => members) {
  const members = [...group].map(
    ([name, entry]) =>
      /** @type {const} */ ([
        name,
        entry instanceof Map ? fold(entry, ofSetting, ofGroup) : ofSetting(entry),
      ]),
  );
  return ofGroup(Object.fromEntries(members));
}

/** @param {Group} settings */
export function valuesYaml(settings) {
  const document = new Document(
    fold(settings, (setting) => setting.default),
    { version: '1.1', aliasDuplicateObjects: false },
  );
  /** @type {(group: Group, path: string[]) => void} */
  const explain = (group, path) => {
    for (const [name, entry] of group) {
      if (entry instanceof Map) explain(entry, [...path, name]);
    }
    const [first] = group.keys();
    const members = path.length > 0 ? document.getIn(path) : document.contents;
    visit(/** @type {import('yaml').Node} */ (members), {
      Pair(_, { key }) {
        if (!isScalar(key)) return visit.SKIP;
        const entry = group.get(String(key.value));
        if (entry instanceof Map) key.spaceBefore = path.length === 0 && key.value !== first;
        else key.commentBefore = ` ${entry?.help ?? ''}`;
        return visit.SKIP;
      },
    });
  };
  explain(settings, []);
  return document.toString({ directives: false });
}

/**
 * Refuses every name that is not a setting's.
 * @param {Group} settings
 */
export function valuesSchema(settings) {
  const { properties, ...root } = fold(
    settings,
    ({ default: value, help, schema }) => ({
      description: help,
      type: Array.isArray(value) ? 'array' : typeof value,
      ...schema,
    }),
    (members) => ({ type: 'object', additionalProperties: false, properties: members }),
  );
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...root,
    // Helm hands a dependency `global`, and the `enabled` that its parent's condition reads.
    properties: {
      ...mapping.parse(properties),
      global: { type: 'object' },
      enabled: { type: 'boolean' },
    },
  };
}

/**
 * @param {Group} settings
 * @param {'controller' | 'agent' | 'coordinator'} command
 */
export function flagsOf(settings, command) {
  const group = settings.get(command);
  if (!(group instanceof Map)) throw new Error(`There are no settings for the ${command}`);
  return [...group].flatMap(([name, entry]) =>
    !(entry instanceof Map) && entry.flag ? [name] : [],
  );
}

/**
 * The same settings for another workload, where null stands for the value that `from` has.
 * @param {unknown} layer
 * @param {string} from
 */
export function inheritedFrom(layer, from) {
  const settings = Object.entries(z.record(z.string(), settingSchema).parse(layer));
  return Object.fromEntries(
    settings.map(([name, { default: value, flag, schema }]) => {
      const type = [typeof value, 'null'];
      const allowed = schema ? { type, anyOf: [{ type: 'null' }, schema] } : { type };
      return [
        name,
        { default: null, help: `If null, it follows ${from}.${name}`, flag, schema: allowed },
      ];
    }),
  );
}
