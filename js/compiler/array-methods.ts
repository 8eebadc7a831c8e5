import { append, appendAll, eachArray, fixedElements, iterate, lengthOf } from './arrays.ts';
import { newArray } from './arrays.ts';
import { call, throwsNotCallable } from './calls.ts';
import { RUN_AS_JS, type Machine } from './machine.ts';
import { TRUE, type Node } from './node.ts';
import { equals, toBoolean, toNumber, typeOf } from './operators.ts';
import { getProperty } from './properties.ts';
import { ARRAY_METHODS, constant, isList, rowsOf } from './tables.ts';
import { ABSENT, UNDEFINED, numberValue, presenceOf, wherePresent, type Value } from './value.ts';

type Method = (m: Machine, array: Value, slots: readonly Value[]) => Value;
type Visitor = (outcome: Value, element: Value, index: Value) => void;

function callbackOf(m: Machine, slots: readonly Value[]): Value {
  const [callback = UNDEFINED] = fixedElements(m, slots);
  const callable = equals(m, typeOf(m, callback), constant(m, 'function'));
  m.when(m.graph.not(callable), () => throwsNotCallable(m));
  return callback;
}

/** Calls the method's callback for each element, and hands the outcome to `visit`. */
function callForEach(m: Machine, array: Value, slots: readonly Value[], visit?: Visitor): void {
  const callback = callbackOf(m, slots);
  iterate(m, array, false, (element, index) => {
    const outcome = call(m, callback, [element, index, array]);
    visit?.(outcome, element, index);
  });
}

/** A method that stops at the first element for which its callback's truth is `wanted`. */
const search =
  (wanted: boolean, found: 'element' | 'index' | boolean, otherwise: unknown): Method =>
  (m, array, slots) =>
    m.collect((leave) => {
      callForEach(m, array, slots, (outcome, element, index) => {
        const truthy = toBoolean(m, outcome);
        m.when(wanted ? truthy : m.graph.not(truthy), () => {
          leave(typeof found === 'boolean' ? constant(m, found) : { element, index }[found]);
        });
      });
      return constant(m, otherwise);
    });

function whereNaN(m: Machine, value: Value): Node {
  const { graph } = m;
  return graph.any(
    value.flatMap((it) => (it.kind === 'number' ? graph.both(it.guard, graph.isNaN(it.node)) : [])),
  );
}

const searchFor =
  (name: 'includes' | 'indexOf'): Method =>
  (m, array, slots) => {
    const { graph } = m;
    const [wanted = UNDEFINED, from] = fixedElements(m, slots);
    if (from) m.refuse(`passes a start to \`${name}\``, `Use a loop, or ${RUN_AS_JS}.`);
    return m.collect((leave) => {
      iterate(m, array, false, (element, index) => {
        let same = equals(m, element, wanted);
        if (name === 'includes') {
          same = graph.either(same, graph.both(whereNaN(m, element), whereNaN(m, wanted)));
        }
        m.when(same, () => {
          leave(name === 'includes' ? constant(m, true) : index);
        });
      });
      return constant(m, name === 'includes' ? false : -1);
    });
  };

const reduce: Method = (m, array, slots) => {
  const { graph } = m;
  const callback = callbackOf(m, slots);
  const total = m.register(fixedElements(m, slots)[1] ?? ABSENT);
  iterate(m, array, false, (element, index) => {
    const before = total.get();
    const combine = () => call(m, callback, [wherePresent(before), element, index, array]);
    total.set(m.branch(presenceOf(graph, before), combine, () => element));
  });
  const result = total.get();
  const empty = graph.not(presenceOf(graph, result));
  m.throws('reduces an empty array with no first value', 'Give `reduce` a first value.', empty);
  return wherePresent(result);
};

const push: Method = (m, array, slots) =>
  eachArray(m, array, (content) => {
    if (content.kind !== 'array') {
      return m.refuse(
        'pushes onto an array from `uses`, which is read-only',
        'Copy it first: [...table]',
      );
    }
    append(m, content.ref, slots);
    return numberValue(lengthOf(m, content.ref));
  });

const concat: Method = (m, array, slots) => {
  const result = newArray(m);
  for (const part of [array, ...fixedElements(m, slots)]) {
    m.cases(part, (content, alone) => {
      const fromUses = content.kind === 'host' && content.items.some(isList);
      if (fromUses && !content.items.every(Array.isArray)) {
        m.refuse('passes a typed array to `concat`', 'Use spread: [...a, ...b]');
      }
      if (fromUses || content.kind === 'array') appendAll(m, result.ref, alone);
      else append(m, result.ref, [alone]);
      return UNDEFINED;
    });
  }
  return result.value;
};

const at: Method = (m, array, slots) => {
  const { graph } = m;
  const zero = graph.number(0);
  const given = graph.compute('trunc', toNumber(m, fixedElements(m, slots)[0] ?? UNDEFINED));
  const offset = graph.select(graph.isNaN(given), zero, given);
  return eachArray(m, array, (content) => {
    const length = content.kind === 'array' ? lengthOf(m, content.ref) : rowsOf(m, content).length;
    const fromEnd = graph.compute('add', length, offset);
    const index = graph.select(graph.compare('less', offset, zero), fromEnd, offset);
    return getProperty(m, array, numberValue(index));
  });
};

/** A method that makes a new array of what `pick` gives, where its condition holds. */
const gather =
  (pick: (m: Machine, outcome: Value, element: Value) => [Node, Value]): Method =>
  (m, array, slots) => {
    const result = newArray(m);
    callForEach(m, array, slots, (outcome, element) => {
      const [condition, value] = pick(m, outcome, element);
      m.when(condition, () => {
        append(m, result.ref, [value]);
      });
    });
    return result.value;
  };

const METHODS: Record<(typeof ARRAY_METHODS)[number], Method> = {
  push,
  concat,
  map: gather((_, outcome) => [TRUE, outcome]),
  filter: gather((m, outcome, element) => [toBoolean(m, outcome), element]),
  forEach(m, array, slots) {
    callForEach(m, array, slots);
    return UNDEFINED;
  },
  some: search(true, true, false),
  every: search(false, false, true),
  find: search(true, 'element', undefined),
  findIndex: search(true, 'index', -1),
  includes: searchFor('includes'),
  indexOf: searchFor('indexOf'),
  reduce,
  at,
};

/** What compiles a call of `host`, if that is a method of arrays or of typed arrays. */
export function arrayMethod(host: object): Method | undefined {
  const name = ARRAY_METHODS.find((it) =>
    [Array.prototype, Int8Array.prototype].some((owner) => Reflect.get(owner, it) === host),
  );
  if (name === undefined) return undefined;
  if (Reflect.get(Array.prototype, name) === host || (name !== 'map' && name !== 'filter')) {
    return METHODS[name];
  }
  return (m) => m.refuse(`uses \`${name}\` on a typed array`, 'Copy it first: [...table]');
}
