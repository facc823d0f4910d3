// A camera that orbits a point, and the pointer gestures that move it.

import { add, centreOf, clamp, cross, dot, normalized, radiusOf, subtract } from "./math.js";

/** @import { Box, Vec } from "./math.js" */

/** One over the tangent of half the vertical field of view. */
const FOCAL_LENGTH = 2.9;
const RADIANS_PER_PIXEL = 0.006;
/** Short of straight up, where the horizon has no direction. */
const STEEPEST_PITCH = 1.55;

export class Camera {
  target = [0, 0, 0];
  yaw = 0.7;
  pitch = 0.6;
  distance = 10;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onChange
   */
  constructor(canvas, onChange) {
    this.canvas = canvas;
    /** @type {Map<number, Vec>} */
    const pointers = new Map();
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const [before, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
      if (!before) return;
      const other = [...pointers.values()].find((position) => position !== before);
      pointers.set(event.pointerId, now);
      if (other) this.#zoom(Math.hypot(...subtract(before, other)) / Math.hypot(...subtract(now, other)));
      if (other || event.shiftKey || event.buttons > 1) this.#pan(subtract(now, before), pointers.size);
      else this.#orbit(subtract(now, before));
      onChange();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.03 : 0.001)));
      onChange();
    }, { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    new ResizeObserver(onChange).observe(canvas);
  }

  /**
   * @param {Box} box
   * @param {number} slack 1 just fits the sphere around the box.
   */
  frame(box, slack) {
    this.target = centreOf(box);
    this.distance = (radiusOf(box) || 1) * slack * Math.max(...this.lens());
  }

  /** The unit vectors to the right, up and ahead. */
  axes() {
    const flat = Math.cos(this.pitch);
    return axesAlong([-Math.sin(this.yaw) * flat, -Math.sin(this.pitch), -Math.cos(this.yaw) * flat]);
  }

  eye() {
    return add(this.target, this.axes()[2], -this.distance);
  }

  /** What takes x and y at depth 1 to the range -1 to 1. */
  lens() {
    return [(FOCAL_LENGTH * this.canvas.clientHeight) / (this.canvas.clientWidth || 1), FOCAL_LENGTH];
  }

  /**
   * Where a point appears, in CSS pixels, or null if it is out of view.
   * @param {Vec} point
   */
  project(point) {
    const offset = subtract(point, this.eye());
    const [right, up, depth] = this.axes().map((axis) => dot(axis, offset));
    const [x, y] = [right, up].map((value, axis) => (value * this.lens()[axis]) / depth);
    if (depth <= 0 || Math.abs(x) > 1 || Math.abs(y) > 1) return null;
    return [((1 + x) / 2) * this.canvas.clientWidth, ((1 - y) / 2) * this.canvas.clientHeight];
  }

  /** @param {Vec} pixels */
  #orbit([x, y]) {
    this.yaw -= x * RADIANS_PER_PIXEL;
    this.pitch = clamp(this.pitch + y * RADIANS_PER_PIXEL, -STEEPEST_PITCH, STEEPEST_PITCH);
  }

  /**
   * @param {Vec} pixels
   * @param {number} fingers Each moves the view by its share.
   */
  #pan([x, y], fingers) {
    const [right, up] = this.axes();
    const perPixel = (2 * this.distance) / (FOCAL_LENGTH * this.canvas.clientHeight * fingers);
    this.target = add(add(this.target, right, -x * perPixel), up, y * perPixel);
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.distance *= clamp(factor || 1, 0.5, 2);
  }
}

/**
 * The unit vectors to the right, up and ahead of one who looks along `direction`.
 * @type {(direction: Vec) => Vec[]}
 */
export function axesAlong(direction) {
  const ahead = normalized(direction);
  const right = normalized(cross(ahead, Math.hypot(ahead[0], ahead[2]) > 0 ? [0, 1, 0] : [1, 0, 0]));
  return [right, cross(right, ahead), ahead];
}
