/* global addToLibrary, Emval */

// A `FrameVisitor`'s calls of every tick. Through `val::call`, each would take several times as long.
addToLibrary({
  precept_open_visitor__deps: ['$Emval'],
  precept_open_visitor: (visitor, frame) => Emval.toValue(visitor >>> 0).open(frame >>> 0),

  precept_run_visitor__deps: ['$Emval'],
  precept_run_visitor: (visitor, frame) => Emval.toValue(visitor >>> 0).run(frame >>> 0),

  precept_close_visitor__deps: ['$Emval'],
  precept_close_visitor: (visitor) => Emval.toValue(visitor >>> 0).close(),
});
