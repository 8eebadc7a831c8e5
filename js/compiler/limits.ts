/** What bounds the time and memory of compiling one rule. docs/limits.md has those that a user can meet. */
export const LIMITS = {
  /** Characters in one function. Parsing takes time by the square of the names in a scope. */
  sourceLength: 200_000,
  /** Expressions and statements within one another, counted through calls. */
  nesting: 600,
  /** Calls within one another. */
  callDepth: 100,
  /** Units of work: roughly one for each expression evaluated and each IR node asked for. */
  steps: 1_500_000,
  /** The steps that may also go to rounds that end in moving something to memory. */
  repeatedSteps: 4_500_000,
  /** Nodes in the finished program. */
  programNodes: 40_000,
  /** Slots that are copied to memory one by one. A longer array moves there, and a loop copies it. */
  copiedSlots: 256,
  /** Entries in one table. */
  tableLength: 1_048_576,
  /** Slots in an array that stays out of memory. */
  arraySlots: 65_536,
  /** Passes of a loop that is unrolled. */
  unrolledPasses: 32,
  /** Passes of such a loop, together with those tried for the loops inside it. */
  unrolledNestedPasses: 256,
  /** Elements of an array field that is indexed by selection, which unlike addressing suits SIMD. */
  selectedElements: 8,
  /** Elements of an array of the rule's own that stays out of memory though a variable indexes it. */
  dissolvedElements: 16,
  /** Strings that a join may give, if it is to be worked out while compiling. */
  joinedStrings: 4096,
  /** Attempts at finding what a loop carries from one pass to the next. */
  loopRounds: 40,
  /** Objects within one another that a loop makes and carries, if they are to stay out of memory. */
  carriedDepth: 6,
} as const;
