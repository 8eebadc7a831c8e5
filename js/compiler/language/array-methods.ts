import { numberRegister, toBoolean, toNumber } from '../evaluation/conversions.ts';
import { ARRAY_METHODS, isAnyArray } from '../evaluation/outer-values.ts';
import { runLoop } from '../evaluation/loops.ts';
import { RUN_AS_JS, type Machine } from '../evaluation/machine.ts';
import { constant } from '../evaluation/tables.ts';
import {
  ABSENT,
  UNDEFINED,
  isArray,
  merge,
  numberValue,
  only,
  presenceOf,
  wherePresent,
  isTyped,
  type Value,
} from '../evaluation/value.ts';
import { TRUE, type Node } from '../ir/node.ts';
import {
  MEMORY_METHODS,
  TYPED_COPIES,
  pickTyped,
  sliceInMemory,
  sliceTyped,
} from '../scratch/memory-methods.ts';
import {
  eachArray,
  fixedElements,
  newOwnArray,
  positionOf,
  sizeOf,
  type Method,
} from './arrays.ts';
import { callbackOf } from './calls.ts';
import { readElement, readIndexed } from './elements.ts';
import { equals } from './equality.ts';
import { append, derive, iterate, type Picker, type IterationMode } from './iteration.ts';
import { joinElements } from './messages.ts';
import { indexerOf } from './indexer.ts';
import { appendAll, copyOf } from './spread.ts';

/** Makes the new array of a method such as `map`. */
type Gatherer = (m: Machine, array: Value, pick: Picker, mode: IterationMode) => Value;
type Visitor = (outcome: Value, element: Value, index: Value) => void;

/** Calls the method's callback for each element, and hands the outcome to `visit`. */
type Caller = (m: Machine, array: Value, slots: readonly Value[], visit?: Visitor) => void;

const callForwards =
  (mode: IterationMode): Caller =>
  (m, array, slots, visit) => {
    const callback = callbackOf(m, fixedElements(m, slots));
    iterate(m, array, mode, (element, index) => {
      const outcome = callback(element, index, array);
      visit?.(outcome, element, index);
    });
  };

const callForEach = callForwards('skipHoles');

const callBackwards: Caller = (m, array, slots, visit) => {
  const { graph } = m;
  const callback = callbackOf(m, fixedElements(m, slots));
  const left = numberRegister(m, sizeOf(m, array));
  runLoop(m, {
    testsFirst: true,
    test: () => graph.compare('less', graph.number(0), left.get()),
    pass() {
      const position = graph.sum(left.get(), graph.number(-1));
      const [element, index] = [elementAt(m, array, position), numberValue(position)];
      left.set(position);
      const outcome = callback(element, index, array);
      visit?.(outcome, element, index);
    },
  });
};

/** A method that stops at the first element for which its callback's truth is `wanted`. */
const search =
  (
    wanted: boolean,
    found: 'element' | 'index' | boolean,
    otherwise: unknown,
    callEach = callForEach,
  ): Method =>
  (m, array, slots) =>
    m.collect((leave) => {
      callEach(m, array, slots, (outcome, element, index) => {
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
      iterate(m, array, name === 'includes' ? 'readHoles' : 'skipHoles', (element, index) => {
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
  const [given = UNDEFINED, first = ABSENT] = fixedElements(m, slots);
  const callback = callbackOf(m, [given]);
  const total = m.register(first);
  iterate(m, array, 'skipHoles', (element, index) => {
    const before = total.get();
    const combine = () => callback(wherePresent(before), element, index, array);
    total.set(m.branch(presenceOf(graph, before), combine, () => element));
  });
  const result = total.get();
  const empty = graph.not(presenceOf(graph, result));
  m.throws('reduces an empty array with no first value', 'Give `reduce` a first value.', empty);
  return wherePresent(result);
};

const push: Method = (m, array, slots) =>
  eachArray(m, array, (content) => {
    if (content.kind !== 'array' && content.kind !== 'heapArray') {
      return m.refuse(
        `pushes onto an array from ${content.kind === 'outer' ? 'outside it' : 'its input'}, which is read-only`,
        'Copy it first: [...array]',
      );
    }
    const borrows = slots.flat().some((it) => it.kind === 'loopOutput' && it.ref.borrowed);
    if (content.kind === 'array' && borrows) m.moveToMemory('array', content.ref.site);
    append(m, content, slots);
    return numberValue(sizeOf(m, only(content)));
  });

const concat: Method = (m, array, slots) => {
  const result = newOwnArray(m);
  for (const part of [eachArray(m, array, only), ...fixedElements(m, slots)]) {
    m.cases(part, (content, alone) => {
      if (
        content.kind === 'outer' &&
        content.items.some((it) => Symbol.isConcatSpreadable in Object(it))
      ) {
        m.refuse(
          'passes `concat` something that says how to spread it',
          'Use spread: [...a, ...b]',
        );
      }
      const isOuterArray = content.kind === 'outer' && content.items.some(isAnyArray);
      if (isTyped(content) || (isOuterArray && !content.items.every(Array.isArray))) {
        m.refuse('passes a typed array to `concat`', 'Use spread: [...a, ...b]');
      }
      if (isOuterArray || isArray(content)) appendAll(m, result, alone, 'failOnHoles');
      else append(m, result, [alone]);
      return UNDEFINED;
    });
  }
  return only(result);
};

const elementAt = (m: Machine, array: Value, index: Node) =>
  eachArray(m, array, (it) =>
    it.kind === 'array' ? readElement(m, it.ref, index) : readIndexed(m, it, index, false),
  );

const at: Method = (m, array, slots) =>
  elementAt(m, array, positionOf(m, sizeOf(m, array), fixedElements(m, slots)[0] ?? UNDEFINED));

/** A new array of what `pick` gives. An array field is copied to slots first, so that no loop is needed. */
function pickArray(m: Machine, array: Value, pick: Picker, mode: IterationMode): Value {
  const result = newOwnArray(m);
  eachArray(m, array, (it) => {
    const isField = it.kind === 'list' && indexerOf(m, it).longest < Infinity;
    derive(
      m,
      result,
      only(isField && result.kind === 'array' ? copyOf(m, only(it)) : it),
      pick,
      mode,
    );
    return UNDEFINED;
  });
  return only(result);
}

const slice: Method = (m, value, slots) =>
  eachArray(m, value, (it) =>
    it.kind === 'heapArray'
      ? sliceInMemory(m, it, fixedElements(m, slots))
      : pickSlice(m, only(it), slots),
  );

const pickSlice: Method = (m, array, slots) => {
  const { graph } = m;
  const [start = UNDEFINED, end = UNDEFINED] = fixedElements(m, slots);
  const [from, to] = [start, end].map((it) => positionOf(m, sizeOf(m, array), it));
  const endless = equals(m, end, UNDEFINED);
  return pickArray(
    m,
    array,
    (element, position) => {
      const index = toNumber(m, position);
      const early = graph.either(endless, graph.compare('less', index, to));
      return [graph.both(graph.compare('less_equal', from, index), early), element];
    },
    'readHoles',
  );
};

const replace =
  (make: Gatherer): Method =>
  (m, array, slots) => {
    const { graph } = m;
    const [position = UNDEFINED, value = UNDEFINED] = fixedElements(m, slots);
    const index = positionOf(m, sizeOf(m, array), position);
    const outside = graph.not(graph.isIndex(index, sizeOf(m, array)));
    m.throws('calls `with` for an index outside the array', 'Test the index first.', outside);
    return make(
      m,
      array,
      (element, other) => [
        TRUE,
        merge(graph, equals(m, other, numberValue(index)), value, element),
      ],
      'readHoles',
    );
  };

/** A method that makes a new array of what `pick` gives, where its condition holds. */
const gather =
  (
    make: Gatherer,
    mode: IterationMode,
    pick: (m: Machine, outcome: Value, element: Value) => [Node, Value],
  ): Method =>
  (m, array, slots) => {
    const callback = callbackOf(m, fixedElements(m, slots));
    return make(
      m,
      array,
      (element, index) => pick(m, callback(element, index, array), element),
      mode,
    );
  };

const gatherers = (make: Gatherer) => ({
  map: gather(make, 'failOnHoles', (_, outcome) => [TRUE, outcome]),
  filter: gather(make, 'skipHoles', (m, outcome, element) => [toBoolean(m, outcome), element]),
  with: replace(make),
});

type Methods = Record<(typeof ARRAY_METHODS)[number], Method>;

const ordinaryMethods = (): Methods => ({
  ...MEMORY_METHODS,
  ...gatherers(pickArray),
  push,
  concat,
  forEach(m, array, slots) {
    callForEach(m, array, slots);
    return UNDEFINED;
  },
  some: search(true, true, false),
  every: search(false, false, true),
  find: search(true, 'element', undefined, callForwards('readHoles')),
  findIndex: search(true, 'index', -1, callForwards('readHoles')),
  findLast: search(true, 'element', undefined, callBackwards),
  findLastIndex: search(true, 'index', -1, callBackwards),
  includes: searchFor('includes'),
  indexOf: searchFor('indexOf'),
  reduce,
  at,
  slice,
  join: (m, array, slots) => joinElements(m, array, fixedElements(m, slots)[0] ?? UNDEFINED),
});

/** Methods of typed arrays throw for plain ones, and a plain `sort` would order numbers as strings. */
const onlyFor =
  (typed: boolean, method: Method): Method =>
  (m, array, slots) => {
    for (const it of m.inspect(array)) {
      const items = it.kind === 'outer' ? it.items.filter(isAnyArray) : [];
      const mismatched = isArray(it)
        ? isTyped(it) !== typed
        : items.some((item) => Array.isArray(item) === typed);
      if (mismatched)
        m.refuse('calls a method of one kind of array on another', 'Call its own method.');
    }
    return method(m, array, slots);
  };

/** By the built-in function that each compiles. It is filled on first use, as the modules import one another. */
const methods = new Map<unknown, Method>();

/** What compiles a call of `fn`, if that is a method of arrays or of typed arrays. */
export function arrayMethod(fn: object): Method | undefined {
  if (methods.size === 0) {
    const ordinary = ordinaryMethods();
    // These make another typed array, which converts its elements.
    const typed = { ...ordinary, ...gatherers(pickTyped), ...TYPED_COPIES, slice: sliceTyped };
    for (const name of ARRAY_METHODS) {
      methods.set(Reflect.get(Int8Array.prototype, name), onlyFor(true, typed[name]));
      methods.set(
        Reflect.get(Array.prototype, name),
        name === 'sort' ? onlyFor(false, ordinary[name]) : ordinary[name],
      );
    }
  }
  return methods.get(fn);
}
