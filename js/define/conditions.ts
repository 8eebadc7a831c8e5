/** What the conditions of rules, lists and sets have in common. */

import { describe } from './describe.ts';
import type { Refuse } from './names.ts';
import type { RuleFunction, Uses } from './plan.ts';

export const NO_USES: Uses = /* @__PURE__ */ Object.freeze({});

export const NO_WAITING =
  'a tick cannot wait, so await outside it and put the answer in a resource';

/** `option` is how errors name the condition, such as "`when`". */
export function checkCondition(test: unknown, option: string, refuse: Refuse): RuleFunction {
  if (typeof test !== 'function') {
    throw refuse(`needs a function as ${option}, but got ${describe(test)}`);
  }
  const type = Object.prototype.toString.call(test);
  if (type.includes('Async')) throw refuse(`has an async function as ${option}; ${NO_WAITING}`);
  if (type.includes('Generator')) {
    throw refuse(`has a generator as ${option}, which is always truthy; use an ordinary function`);
  }
  return test as RuleFunction;
}

/** A live view of a rule's `uses` with a list's own laid over them. */
export function joinUses(ofRule: Uses, own: Uses): Uses {
  if (own === NO_USES) return ofRule;
  if (ofRule === NO_USES) return own;
  const holder = (key: PropertyKey) => (Object.hasOwn(own, key) ? own : ofRule);
  return new Proxy<Uses>(
    {},
    {
      get: (_, key): unknown => Reflect.get(holder(key), key),
      set: (_, key, value) => Reflect.set(holder(key), key, value),
      has: (_, key) => key in holder(key),
      defineProperty: (_, key, property) => Reflect.defineProperty(holder(key), key, property),
      ownKeys: () => [...new Set([...Reflect.ownKeys(ofRule), ...Reflect.ownKeys(own)])],
      getOwnPropertyDescriptor(_, key) {
        const property = Object.getOwnPropertyDescriptor(holder(key), key);
        // A proxy cannot call a property fixed that its empty target lacks.
        return property && { ...property, configurable: true };
      },
    },
  );
}
