// One cloud's entry, with each key read from where openstacksdk reads it.
import { FindingError, invalidCredentials, YamlError } from '@bellwether/core/provider';
import { prefersAuth } from './keys.ts';
import { NoSuchCloudError, settingsOf, type Choice, type Sources } from './layers.ts';
import { isNothing } from './settings.ts';

export interface Entry {
  region: string | undefined;
  /** The first of these keys that has a value, without the space around it. */
  text: (...keys: string[]) => string | undefined;
  /** As `text`, with `{region_name}` and the like replaced by those keys' values. */
  filled: (...keys: string[]) => string | undefined;
  /** For a key that takes one value or several. */
  list: (key: string) => string[];
  /** As it was typed: a password may be `null`, or end in a space. */
  verbatim: (key: string) => string | undefined;
  isInAuth: (key: string) => boolean;
  /** Points at the key or, if it is absent, at the cloud. */
  errorAt: (key: string, problem: string) => FindingError;
}

export const unusable = (problem: string, advice?: string): FindingError =>
  new FindingError(invalidCredentials(problem, { advice }));

/** Throws a FindingError. */
export function readEntry(sources: Sources, choice: Choice): Entry {
  try {
    return entryOf(settingsOf(sources, choice));
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const isAbsent = error instanceof NoSuchCloudError;
    throw unusable(error.message, isAbsent ? "Correct the check's cloud, or the file." : undefined);
  }
}

function entryOf({ settings, region, origin }: ReturnType<typeof settingsOf>): Entry {
  const { outer, auth } = settings;
  const settingOf = (key: string) =>
    (prefersAuth(key) ? [auth, outer] : [outer, auth])
      .map((place) => place.get(key))
      .find((setting) => setting && setting.value !== '' && setting.value !== null);

  const verbatim: Entry['verbatim'] = (key) => {
    const value = settingOf(key)?.value;
    return typeof value === 'string' ? value : undefined;
  };
  const text: Entry['text'] = (...keys) =>
    keys
      .map(verbatim)
      .find((value) => !isNothing(value))
      ?.trim();
  const errorAt: Entry['errorAt'] = (key, problem) => {
    const { document, path } = settingOf(key) ?? origin;
    return unusable(document.errorAt(path, problem).message);
  };
  const fill = (key: string, template: string) =>
    template.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (braces, name?: string) => {
      if (name === undefined) return braces.slice(1);
      // A check's author chooses the region, and must not choose the host with it.
      if (name === 'region_name') return encodeURIComponent(region ?? '');
      const value = outer.has(name) ? text(name) : undefined;
      if (value !== undefined) return value;
      throw errorAt(key, `${key} has a name in braces that is no key beside auth`);
    });

  return {
    region,
    text,
    filled(...keys) {
      const key = keys.find((each) => text(each));
      return key && fill(key, text(key) ?? '');
    },
    list: (key) =>
      [settingOf(key)?.value]
        .flat()
        .filter((value) => !isNothing(value))
        .map((value) => fill(key, String(value).trim())),
    verbatim,
    isInAuth: (key) => !isNothing(auth.get(key)?.value),
    errorAt,
  };
}
