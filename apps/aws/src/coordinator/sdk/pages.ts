import { collect, itemsOf, type Page } from '../../queries/pages.ts';

const maxPages = 1000;

/** Every page or none: a part of a list would read as an all-clear for the rest. */
export const allPages = <Item>(read: (token: string | undefined) => Promise<Page<Item>>) =>
  collect(itemsOf('a list of AWS', read, maxPages));
