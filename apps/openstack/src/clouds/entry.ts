// One cloud's entry in clouds.yaml, as flat settings that remember where they stand.
import {
  FindingError,
  invalidCredentials,
  listSome,
  readYaml,
  YamlError,
  type YamlDocument,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { authKeys, cloudKeys, problemWith } from './keys.ts';

export interface Choice {
  cloud: string;
  region?: string | undefined;
}

export interface CloudsFile {
  name: string;
  text: string;
}

export interface Entry {
  region: string | undefined;
  /** The first of these keys that has a value, without the space around it. */
  text: (...keys: string[]) => string | undefined;
  /** As it was typed: a password may be `null`, or end in a space. */
  verbatim: (key: string) => string | undefined;
  /** Points at the key or, if it is absent, at the cloud. */
  errorAt: (key: string, problem: string) => FindingError;
}

interface Place {
  document: YamlDocument;
  path: PropertyKey[];
}
type Settings = Map<string, Place & { value: unknown }>;

export const unusable = (problem: string, advice?: string): FindingError =>
  new FindingError(invalidCredentials(problem, { advice }));

const isNothing = (value: unknown) =>
  value === null || (typeof value === 'string' && /^(null|~|)$/.test(value.trim()));
const orNothing = (fallback: unknown) => (value: unknown) => (isNothing(value) ? fallback : value);

const mapping = z.preprocess(orNothing({}), z.record(z.string(), z.unknown(), 'must be a mapping'));
const file = z.object({ clouds: mapping.optional() }, 'must be a mapping with the key "clouds"');
const region = z.union([
  z.string().transform((name) => ({ name, values: undefined })),
  z.object({ name: z.string(), values: z.unknown().optional() }),
]);
const regionList = z.preprocess(orNothing([]), z.array(region, 'must be a list'));

/** Later files override earlier ones, as secure.yaml does clouds.yaml. Throws a FindingError. */
export function readEntry(files: readonly CloudsFile[], choice: Choice): Entry {
  try {
    return entryIn(files, choice);
  } catch (error) {
    throw error instanceof YamlError ? unusable(error.message) : error;
  }
}

function entryIn(files: readonly CloudsFile[], choice: Choice): Entry {
  const documents = files
    .flatMap(({ name, text }) => readYaml(name, text, { allText: true }))
    .map((document) => ({ document, clouds: document.parse(file, document.value).clouds ?? {} }));
  const holders = documents.filter(({ clouds }) => Object.hasOwn(clouds, choice.cloud));
  const path = ['clouds', choice.cloud];
  const first = holders[0]?.document;
  if (!first) {
    const names = [...new Set(documents.flatMap(({ clouds }) => Object.keys(clouds)))];
    const others = names.length > 0 ? `only ${listSome(names)}` : 'nor any other under "clouds"';
    const problem = `there is no cloud ${choice.cloud}, ${others}`;
    const placed = documents[0]?.document.errorAt(['clouds'], problem).message;
    throw unusable(placed ?? 'clouds.yaml is empty', "Correct the check's cloud, or the file.");
  }

  const settings: Settings = new Map();
  for (const { document, clouds } of holders) {
    collect(settings, { document, path }, clouds[choice.cloud]);
  }
  const verbatim = (key: string) => {
    const value = settings.get(key)?.value;
    return typeof value === 'string' ? value : undefined;
  };
  const text = (...keys: string[]) =>
    keys
      .map(verbatim)
      .find((value) => value !== undefined && !isNothing(value))
      ?.trim();
  return {
    region: applyRegion(settings, choice.region ?? text('region_name')),
    text,
    verbatim,
    errorAt(key, problem) {
      const place = settings.get(key) ?? { document: first, path };
      return unusable(place.document.errorAt(place.path, problem).message);
    },
  };
}

/** The first of `regions` is the default, and each may have settings of its own. */
function applyRegion(settings: Settings, wanted: string | undefined): string | undefined {
  const listed = settings.get('regions');
  if (!listed) return wanted;
  const { document, path, value } = listed;
  const regions = document.parse(regionList, value, path);
  const name = wanted ?? regions[0]?.name;
  const index = regions.findIndex((each) => each.name === name);
  collect(settings, { document, path: [...path, index, 'values'] }, regions[index]?.values ?? {});
  return name;
}

function collect(settings: Settings, { document, path }: Place, from: unknown, inAuth = false) {
  for (const [written, value] of Object.entries(document.parse(mapping, from, path))) {
    const key = written.replaceAll('-', '_');
    const place = { document, path: [...path, written] };
    const problem = problemWith(key, { inAuth });
    if (problem) throw document.errorAt(place.path, problem);

    if (key === 'auth') collect(settings, place, value, true);
    else if (value !== '' && value !== null) {
      const isText = key !== 'regions' && (authKeys.includes(key) || cloudKeys.includes(key));
      if (isText && typeof value !== 'string') {
        throw document.errorAt(place.path, `${key} must be text; put it in quotes`);
      }
      // What a Secret's bytes become if they are not UTF-8. A password sent so would lock the account.
      if (isText && typeof value === 'string' && value.includes('\uFFFD')) {
        throw document.errorAt(place.path, `${key} is not UTF-8 text; save the file as UTF-8`);
      }
      settings.set(key, { ...place, value });
    }
  }
}
