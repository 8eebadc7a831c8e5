/** Firefox throws an InternalError, and other engines a RangeError. */
export const isStackOverflow = (error: unknown) =>
  error instanceof Error && /call stack|too much recursion/i.test(error.message);
