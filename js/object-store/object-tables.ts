import { bySlot } from '../engines/interface/ids.ts';
import type {
  ObservedQuery,
  Row,
  RowObserver,
  Store,
  StoreCommand,
  TableFilter,
} from '../engines/interface/store.ts';

interface Table {
  readonly rows: Map<number, Row>;
  readonly observers: Set<RowObserver>;
  /** How many rows have been added or removed. */
  turnover: number;
}

/** Closures and not a class, so that a store of the user's can spread these and replace some. */
export function objectTables(): Store {
  const tables: Table[] = [];
  const living = new Set<number>();
  let entityTurnover = 0;

  function change(table: Table, entity: number, after: Row | undefined): void {
    const before = table.rows.get(entity);
    if (before === after) return;
    if (after === undefined) table.rows.delete(entity);
    else table.rows.set(entity, after);
    if (before === undefined || after === undefined) table.turnover++;
    for (const observer of table.observers) observer(entity, before, after);
  }

  function apply(command: StoreCommand): void {
    const { entity } = command;
    switch (command.type) {
      case 'put':
        return change(tables[command.table], entity, command.row);
      case 'remove':
        return change(tables[command.table], entity, undefined);
      case 'create':
        living.add(entity);
        break;
      case 'destroy':
        living.delete(entity);
        for (const table of tables) change(table, entity, undefined);
    }
    entityTurnover++;
  }

  function query({ required, excluded, anyOf }: TableFilter): ObservedQuery {
    const named = [...required, ...excluded, ...anyOf.flat()];
    const includes = (entity: number) => {
      const has = (table: number) => tables[table].rows.has(entity);
      return (
        living.has(entity) &&
        required.every(has) &&
        !excluded.some(has) &&
        anyOf.every((choices) => choices.some(has))
      );
    };
    const find = () => {
      const rarest = required
        .map((table) => tables[table].rows)
        .reduce<Set<number> | Map<number, Row>>((a, b) => (b.size < a.size ? b : a), living);
      return [...rarest.keys()].filter(includes).sort(bySlot);
    };

    let found = { turnover: -1, entities: [] as readonly number[] };
    const entities = () => {
      const start = required.length === 0 ? entityTurnover : 0;
      const turnover = named.reduce((sum, table) => sum + tables[table].turnover, start);
      if (turnover !== found.turnover) found = { turnover, entities: find() };
      return found.entities;
    };
    return { includes, entities };
  }

  return {
    define: () => tables.push({ rows: new Map(), observers: new Set(), turnover: 0 }) - 1,
    // A row carries its own length and types.
    redefine: () => undefined,
    apply,
    read: (entity, table) => tables[table].rows.get(entity),
    query,
    observe(table, observer) {
      const { observers } = tables[table];
      observers.add(observer);
      return () => observers.delete(observer);
    },
    clear() {
      tables.length = 0;
      living.clear();
    },
  };
}
