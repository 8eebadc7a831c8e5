/** `precept-ecr/object-store` */

import type { Store } from '../engines/interface/store.ts';
import { objectTables } from './object-tables.ts';

// For a store of one's own. They are as unstable as the members of `Store`.
export type { ObservedQuery, Row, RowObserver, StoreCommand } from '../engines/interface/store.ts';
export type { TableFilter, TableShape } from '../engines/interface/store.ts';

/**
 * A store for one world, which keeps its state in plain JavaScript values, loads no WebAssembly and
 * runs every rule as JavaScript. Ids, results and hashes equal those of the default store.
 */
export function objectStore(): Store {
  return objectTables();
}
