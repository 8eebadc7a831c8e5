/**
 * A stack overflow inside the core would skip every handler and destructor there, and so spoil the
 * memory that all worlds share. A probe overflows first, while nothing has begun.
 */

/**
 * Two frames, each for 20 calls of 100 results of 16 bytes, make 64 KB. V8 wants 40 KB to compile a
 * function as it is first called. Optimising one frame of the whole size would take it 100 ms.
 */
const [FRAMES, CALLS, RESULTS] = [2, 20, 100];

const [I32, V128, FUNCREF, FUNCTION, VOID] = [0x7f, 0x7b, 0x70, 0x60, 0x40];
const [IF, END, CALL, CALL_INDIRECT, LOCAL_GET] = [0x04, 0x0b, 0x10, 0x11, 0x20];
const [I32_CONST, I32_LESS, I32_SUBTRACT] = [0x41, 0x48, 0x6b];
const [TYPES, IMPORTS, FUNCTIONS, TABLES, EXPORTS, CODE] = [1, 2, 3, 4, 7, 10];

/** The bytes after their count, in two bytes of LEB128, which is enough for 16,383. */
const counted = (bytes: number[]) => [(bytes.length & 127) | 128, bytes.length >> 7, ...bytes];
const section = (id: number, ...items: number[][]) => [
  id,
  counted([items.length, ...items.flat()]),
];
const repeated = (times: number, ...bytes: number[]) => Array<number[]>(times).fill(bytes).flat();

type Probe = (framesBelow: number) => void;

/**
 * The probe takes a few nanoseconds, since its frame has room for values that it never makes. Each
 * frame is in an instance of its own, so that no engine inlines one into another.
 *
 *     (func (export "") (param $below i32)
 *       (if (i32.lt_s $below 0) (then (call_indirect $give) ... (call_indirect $take) ...))
 *       (if $below (then (call $imported (i32.sub $below 1)))))
 */
function assemble(): Probe {
  const values = counted(repeated(RESULTS, V128));
  const types = [
    [FUNCTION, 0, ...values],
    [FUNCTION, ...values, 0],
    [FUNCTION, 1, I32, 0],
  ];
  const [give, take, probe] = types.keys();
  const calls = (type: number) => repeated(CALLS, I32_CONST, 0, CALL_INDIRECT, type, 0);
  const below = [LOCAL_GET, 0];
  const never = [...below, I32_CONST, 0, I32_LESS, IF, VOID, ...calls(give), ...calls(take), END];
  const descend = [...below, IF, VOID, ...below, I32_CONST, 1, I32_SUBTRACT, CALL, 0, END];
  const bytes = [
    [0, 97, 115, 109, 1, 0, 0, 0],
    section(TYPES, ...types),
    section(IMPORTS, [0, 0, 0, probe]),
    section(FUNCTIONS, [probe]),
    section(TABLES, [FUNCREF, 0, 0]),
    section(EXPORTS, [0, 0, 1]),
    section(CODE, counted([0, ...never, ...descend, END])),
  ].flat(2);
  const module = new WebAssembly.Module(new Uint8Array(bytes));
  let top: Probe = () => undefined;
  for (let frame = 0; frame < FRAMES; frame++) {
    top = new WebAssembly.Instance(module, { '': { '': top } }).exports[''] as Probe;
  }
  return top;
}

let assembled: Probe | undefined;

/** Throws the host's own stack overflow unless 64 KB of stack are left. */
export function probeStack(): void {
  (assembled ??= assemble())(FRAMES - 1);
}
