/**
 * A stack overflow inside the core would skip every handler and destructor there, and so spoil the
 * memory that all worlds share. A probe overflows first, while nothing has begun.
 */

/** 40 calls of 100 results of 16 bytes make 64 KB. V8 wants 40 KB to compile a function as it is first called. */
const [CALLS, RESULTS] = [40, 100];

const [I32, V128, FUNCREF, FUNCTION, VOID] = [0x7f, 0x7b, 0x70, 0x60, 0x40];
const [IF, END, CALL_INDIRECT, LOCAL_GET, I32_CONST] = [0x04, 0x0b, 0x11, 0x20, 0x41];
const [TYPES, FUNCTIONS, TABLES, EXPORTS, CODE] = [1, 3, 4, 7, 10];

/** The bytes after their count, in two bytes of LEB128, which is enough for 16,383. */
const counted = (bytes: number[]) => [(bytes.length & 127) | 128, bytes.length >> 7, ...bytes];
const section = (id: number, ...items: number[][]) => [
  id,
  counted([items.length, ...items.flat()]),
];
const repeated = (times: number, ...bytes: number[]) => Array<number[]>(times).fill(bytes).flat();

/**
 * The probe takes a few nanoseconds, since its frame has room for values that it never makes:
 *
 *     (func (export "") (param $never i32)
 *       (if (local.get $never) (then (call_indirect $give) ... (call_indirect $take) ...)))
 */
function assemble(): (never: 0) => void {
  const values = counted(repeated(RESULTS, V128));
  const types = [
    [FUNCTION, 0, ...values],
    [FUNCTION, ...values, 0],
    [FUNCTION, 1, I32, 0],
  ];
  const [give, take, probe] = types.keys();
  const calls = (type: number) => repeated(CALLS, I32_CONST, 0, CALL_INDIRECT, type, 0);
  const bytes = [
    [0, 97, 115, 109, 1, 0, 0, 0],
    section(TYPES, ...types),
    section(FUNCTIONS, [probe]),
    section(TABLES, [FUNCREF, 0, 0]),
    section(EXPORTS, [0, 0, 0]),
    section(CODE, counted([0, LOCAL_GET, 0, IF, VOID, ...calls(give), ...calls(take), END, END])),
  ].flat(2);
  const module = new WebAssembly.Module(new Uint8Array(bytes));
  return new WebAssembly.Instance(module).exports[''] as () => void;
}

let assembled: ReturnType<typeof assemble> | undefined;

/** Throws the host's own stack overflow unless 64 KB of stack are left. */
export function probeStack(): void {
  (assembled ??= assemble())(0);
}
