// Zoom and pan, by wheel, drag and pinch.

const ZOOM_LIMITS = [0.5, 60];
const CLICK_SLACK = 5; // pixels that a pointer may move before a press becomes a drag

export class Camera {
  zoom = 1;
  x = 0;
  y = 0;
  /** Whether the latest press was a drag, and so no click. */
  dragged = false;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #travel = 0;

  /**
   * @param {HTMLElement} surface
   * @param {() => void} onChange
   */
  constructor(surface, onChange) {
    this.surface = surface;
    this.onChange = onChange;
    surface.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
        this.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)), event.offsetX, event.offsetY);
      },
      { passive: false },
    );
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      this.#travel = 0;
      this.dragged = false;
    });
    surface.addEventListener("pointermove", (event) => this.#drag(event));
    surface.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
  }

  get isHeld() {
    return this.#pointers.size > 0;
  }

  /** @param {number} factor */
  zoomBy(factor, x = this.surface.clientWidth / 2, y = this.surface.clientHeight / 3) {
    const zoom = Math.min(Math.max(this.zoom * factor, ZOOM_LIMITS[0]), ZOOM_LIMITS[1]);
    this.x = x - ((x - this.x) * zoom) / this.zoom;
    this.y = y - ((y - this.y) * zoom) / this.zoom;
    this.zoom = zoom;
    this.onChange();
  }

  /** @type {(right: number, down: number) => void} */
  pan(right, down) {
    this.x += right;
    this.y += down;
    this.onChange();
  }

  fit() {
    [this.zoom, this.x, this.y] = [1, 0, 0];
    this.onChange();
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const last = this.#pointers.get(pointerId);
    if (!last) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    this.#pointers.set(pointerId, { x, y });
    this.#travel += Math.hypot(x - last.x, y - last.y);
    this.dragged = this.#travel > CLICK_SLACK;
    if (other) {
      const before = Math.max(Math.hypot(last.x - other.x, last.y - other.y), 1);
      this.zoomBy(Math.hypot(x - other.x, y - other.y) / before, other.x, other.y);
    } else if (this.dragged) this.pan(x - last.x, y - last.y);
  }
}
