import { expect } from 'vitest';
import { RULE } from '../../../js/define/brand.ts';
import { array, component, entity, event, f32, object, oneOf } from '../../../js/define/index.ts';
import { resource, rule, string } from '../../../js/define/index.ts';
import type { RulePlan } from '../../../js/define/plan.ts';
import { RuleError } from '../../../js/errors.ts';
import { refusal, untyped } from './refusal.ts';

export const Position = component('Position', { x: f32, y: f32, z: f32 });
export const Aim = component('Aim', { target: entity, range: f32, mood: oneOf('calm', 'wild') });
export const Owner = component('Owner', { name: string, pets: array(entity, 2), mesh: object() });
export const Camera = resource('Camera', { x: f32, y: f32, focus: entity });
export const Hit = event('Hit', { target: entity, x: f32, y: f32 }, { input: true });

/** The plan of a rule with these options, which the types do not get to check. */
export function planned(options: object): RulePlan {
  return rule('tried', untyped({ body: () => undefined, ...options }))[RULE];
}

export function expectRefusedByName(options: object, message: string): void {
  const define = () => planned(options);
  expect(define).toThrow(RuleError);
  expect(define).toThrow(expect.objectContaining({ rule: 'tried' }) as Error);
  expect(refusal(define)).toMatch(/^invalid-rule: rule "tried" /);
  expect(refusal(define)).toContain(message);
}
