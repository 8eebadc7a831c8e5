/**
 * V8 keeps an object that was given many members one by one as a hash table, and looks a name up at
 * every read. It does not do so with a prototype.
 */
export const withFastProperties = <T extends object>(members: T): T => Object.create(members) as T;
