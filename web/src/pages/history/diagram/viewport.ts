import type { Box, Size } from "./arrange";

export interface Viewport {
  x: number;
  y: number;
  zoom: number;
}

const margin = 16;
const comfortable = 0.85;
const smallestReadable = 0.65;
export const smallestZoom = 0.1;

/** The view of a diagram in a pane: all of it if that can be read, and else from its top, as wide as the pane. */
export function openingView(diagram: Size, pane: Size): Viewport {
  const across = Math.min(1, (pane.width - 2 * margin) / diagram.width);
  const whole = Math.min(across, (pane.height - 2 * margin) / diagram.height);
  return centred(diagram, pane, Math.max(smallestReadable, Math.min(across, Math.max(whole, comfortable))));
}

export function wholeView(diagram: Size, pane: Size): Viewport {
  const fitting = Math.min((pane.width - 2 * margin) / diagram.width, (pane.height - 2 * margin) / diagram.height);
  return centred(diagram, pane, Math.max(smallestZoom, Math.min(1, fitting)));
}

function centred(diagram: Size, pane: Size, zoom: number): Viewport {
  return {
    zoom,
    x: (pane.width - diagram.width * zoom) / 2,
    y: Math.max(margin, (pane.height - diagram.height * zoom) / 2),
  };
}

/** The view, moved no further than it takes to show a box with some room around it. */
export function viewShowing(box: Box, view: Viewport, pane: Size): Viewport {
  const along = (offset: number, start: number, length: number, room: number) => {
    const [from, to] = [offset + start * view.zoom, offset + (start + length) * view.zoom];
    if (from >= 0 && to <= room) return offset;
    const spare = Math.min(3 * margin, (room - (to - from)) / 2);
    return from < 0 ? offset - from + spare : offset - (to - room) - spare;
  };
  // Of a frame, only the heading matters.
  return {
    zoom: view.zoom,
    x: along(view.x, box.x, Math.min(box.width, 280), pane.width),
    y: along(view.y, box.y, Math.min(box.height, 84), pane.height),
  };
}
