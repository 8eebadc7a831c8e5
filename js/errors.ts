/** What went wrong. Codes are stable; later releases may add more. */
export type ErrorCode =
  | 'invalid-definition'
  | 'invalid-argument'
  | 'duplicate-name'
  | 'unknown-field'
  | 'invalid-value'
  | 'dead-entity'
  | 'entity-limit'
  | 'out-of-memory'
  | 'disposed'
  | 'world-busy'
  | 'invalid-rule'
  | 'unsupported-code'
  | 'unsupported-host'
  | 'invalid-command'
  | 'loop-budget'
  | 'damaged-bytes'
  | 'too-large'
  | 'schema-mismatch'
  | 'batch-gap'
  | 'batch-repeat'
  | 'id-collision'
  | 'backlog-overflow'
  | 'disconnected'
  | 'desync'
  | 'rule-failed'
  | 'callback-failed';

/** Every error that Precept throws. Branch on `code`; the message is for people. */
export class PreceptError extends Error {
  override name = 'PreceptError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** A rule was refused, or failed while it ran. */
export class RuleError extends PreceptError {
  override name = 'RuleError';
  /** The rule's name. */
  readonly rule: string;

  /** The message reads `rule "<rule>" <problem>`. */
  constructor(code: ErrorCode, rule: string, problem: string, options?: { cause?: unknown }) {
    super(code, `rule ${JSON.stringify(rule)} ${problem}`, options);
    this.rule = rule;
  }
}

/** Two runs of one tick have ended differently: in a sync test, a session or a replay. */
export class DesyncError extends PreceptError {
  override name = 'DesyncError';
  /** The first entity that differs, in slot order; `undefined` if none does. */
  readonly entity: number | undefined;
  /** Its first component that differs, by name, or else the resource, local, event or rule. */
  readonly component: string | undefined;
  /** The first tick that differs. */
  readonly tick: number;

  constructor(message: string, tick: number, entity?: number, component?: string) {
    super('desync', message);
    this.tick = tick;
    this.entity = entity;
    this.component = component;
  }
}
