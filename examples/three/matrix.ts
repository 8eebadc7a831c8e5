/** The 4 × 4 matrix that scales by `size`, turns by `angle` and moves to a point. */
export function turnedAboutY(angle: number, size: number, at: Record<'x' | 'y' | 'z', number>) {
  const cos = size * Math.cos(angle);
  const sin = size * Math.sin(angle);
  // oxfmt-ignore
  return [
    cos, 0, -sin, 0,
    0, size, 0, 0,
    sin, 0, cos, 0,
    at.x, at.y, at.z, 1,
  ];
}
