/** The game of the frozen replay. Files like it are in players' hands, so neither ever changes. */

import { array, bool, createWorld, each, entity, event, f32, i16, list, oneOf } from 'precept-ecr';
import { Random, read, resource, rule, string, write, f64 } from 'precept-ecr';

export const Ledger = resource('Ledger', { total: f64, luck: f32, text: string, who: entity });
export const Entry = event(
  'Entry',
  {
    amounts: list(i16),
    signs: array(bool, 2),
    kind: oneOf('credit', 'debit'),
    weight: f32(1),
    who: entity,
  },
  { input: true },
);

const book = rule('book', {
  query: { entry: each(Entry), ledger: write(Ledger), random: read(Random) },
  body: ({ entry, ledger, random }) => {
    const sum = entry.amounts.reduce((a, b) => a + b, entry.signs[1] ? 1000 : 0) * entry.weight;
    const total = ledger.total + (entry.kind === 'debit' ? -sum : sum);
    return { ledger: { total, luck: random.next(), text: entry.sender, who: entry.who } };
  },
});

export const ledgerWorld = () => createWorld({ rules: [book], seed: 5 });
