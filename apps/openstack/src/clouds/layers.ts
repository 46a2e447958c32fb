// Where a cloud's keys come from, in openstacksdk's order: its profile, its entries, its region.
import { listSome, readYaml, YamlError, type YamlDocument } from '@bellwether/core/provider';
import * as z from 'zod';
import { problemWith } from './keys.ts';
import { isNothing, mapping, orNothing, Settings, type Setting } from './settings.ts';

export interface Choice {
  cloud: string;
  region?: string | undefined;
}

export interface CloudsFile {
  name: string;
  text: string;
}

export interface Sources {
  /** Later ones override earlier ones, as secure.yaml does clouds.yaml. */
  files: readonly CloudsFile[];
  /** clouds-public.yaml. Asked for only if the cloud has a profile. */
  profiles: () => CloudsFile | undefined;
  /** The OS_* variables, if the chosen cloud is theirs. */
  environment?: Readonly<Record<string, string>> | undefined;
}

export class NoSuchCloudError extends YamlError {}

/** The documents of these files, each with its mapping under `key`. */
function entriesUnder(key: string, files: readonly CloudsFile[]) {
  const file = z.object({ [key]: mapping.optional() }, `must be a mapping with the key "${key}"`);
  return files
    .flatMap(({ name, text }) => readYaml(name, text, { allText: true }))
    .map((document) => ({ document, entries: document.parse(file, document.value)[key] ?? {} }));
}

const named = (name: string, key: string, documents: ReturnType<typeof entriesUnder>): Setting[] =>
  documents
    .filter(({ entries }) => Object.hasOwn(entries, name))
    .map(({ document, entries }) => ({ document, path: [key, name], value: entries[name] }));

function environmentLayer(entry: Readonly<Record<string, string>>): Setting {
  // Other programs have variables of their own, which are no slips.
  const value = Object.fromEntries(
    Object.entries(entry).filter(
      ([key]) => !['auth', 'regions'].includes(key) && !problemWith(key, { inAuth: false }),
    ),
  );
  const errorAt: YamlDocument['errorAt'] = ([key], problem) =>
    new YamlError(`OS_${key === undefined ? '*' : String(key).toUpperCase()}: ${problem}`);
  const parse: YamlDocument['parse'] = (schema, given) => schema.parse(given);
  return { document: { value, errorAt, parse }, path: [], value };
}

function ownLayers({ files, environment }: Sources, cloud: string): [Setting, ...Setting[]] {
  const documents = entriesUnder('clouds', files);
  const [first, ...others] = named(cloud, 'clouds', documents);
  if (first && environment) {
    const problem = `the OS_* variables are the cloud ${cloud} too; rename it, or set OS_CLOUD_NAME`;
    throw first.document.errorAt(first.path, problem);
  }
  if (environment) return [environmentLayer(environment)];
  if (first) return [first, ...others];

  const names = [...new Set(documents.flatMap(({ entries }) => Object.keys(entries)))];
  const rest = names.length > 0 ? `only ${listSome(names)}` : 'nor any other under "clouds"';
  const placed = documents[0]?.document.errorAt(['clouds'], `there is no cloud ${cloud}, ${rest}`);
  throw new NoSuchCloudError(placed?.message ?? 'clouds.yaml is empty');
}

/** One that is not found is refused, since it may choose the region, the interface or the domain. */
function profileLayers({ outer }: Settings, { profiles }: Sources): Setting[] {
  const given = outer.get('profile') ?? outer.get('cloud');
  if (!given || isNothing(given.value)) return [];
  const name = String(given.value).trim();
  const file = profiles();
  const layers = named(name, 'public-clouds', entriesUnder('public-clouds', file ? [file] : []));
  if (layers.length > 0) return layers;
  const problem = name.includes('//')
    ? 'a profile is never fetched from a URL; copy its keys here or into clouds-public.yaml'
    : `profile ${name} is not in ${file?.name ?? 'a clouds-public.yaml'}, and openstacksdk's own profiles are not built in; add it there, or copy its keys here`;
  throw given.document.errorAt(given.path, problem);
}

const regionList = z.preprocess(
  orNothing([]),
  z.array(
    z.union([
      z.string().transform((name) => ({ name, values: undefined })),
      z.object({ name: z.string(), values: z.unknown().optional() }),
    ]),
    'must be a list',
  ),
);

/** `regions`, or else `region_name`, which may be a list too. The first is the default. */
function regionsIn({ outer, auth }: Settings): { name: string; values?: Setting }[] | undefined {
  const listed = outer.get('regions');
  if (listed) {
    const { document, path, value } = listed;
    const regions = document.parse(regionList, value, path).map(({ name, values }, index) => ({
      name,
      values: { document, path: [...path, index, 'values'], value: values },
    }));
    if (regions.length > 0) return regions;
  }
  const { value } = outer.get('region_name') ?? auth.get('region_name') ?? {};
  if (isNothing(value)) return undefined;
  // As text, a list has commas too.
  return String(value)
    .split(',')
    .map((name) => ({ name: name.trim() }));
}

/** Throws a YamlError. `origin` is the cloud's own entry. */
export function settingsOf(sources: Sources, choice: Choice) {
  const own = ownLayers(sources, choice.cloud);
  const ownSettings = new Settings(own);
  const profile = profileLayers(ownSettings, sources);
  const regions = regionsIn(ownSettings) ?? regionsIn(new Settings(profile)) ?? [];
  const region = choice.region ?? regions[0]?.name;
  const values = regions.find(({ name }) => name === region)?.values ?? [];
  return { settings: new Settings([profile, own, values].flat()), region, origin: own[0] };
}
