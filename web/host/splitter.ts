// Lets the lines between the panes be dragged, or moved with the arrow keys.

const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -4,
  ArrowUp: -4,
  ArrowRight: 4,
  ArrowDown: 4,
};

function splitterOf({ target }: Event): HTMLElement | undefined {
  return target instanceof HTMLElement && target.matches(".splitter") ? target : undefined;
}

function move(splitter: HTMLElement, percent: number): void {
  const kept = Math.min(80, Math.max(20, percent));
  splitter.setAttribute("aria-valuenow", String(Math.round(kept)));
  splitter.parentElement?.style.setProperty(
    `--${splitter.getAttribute("aria-orientation")}`,
    `${kept}%`,
  );
  dispatchEvent(new Event("resize"));
}

export function enableSplitters(): void {
  addEventListener("pointerdown", (event) => {
    const splitter = splitterOf(event);
    splitter?.setPointerCapture(event.pointerId);
    if (splitter) event.preventDefault();
  });
  addEventListener("pointermove", (event) => {
    const splitter = splitterOf(event);
    if (!splitter?.parentElement || !splitter.hasPointerCapture(event.pointerId)) return;
    const { x, y, width, height } = splitter.parentElement.getBoundingClientRect();
    const isVertical = splitter.getAttribute("aria-orientation") === "vertical";
    move(splitter, 100 * (isVertical ? (event.clientX - x) / width : (event.clientY - y) / height));
  });
  addEventListener("keydown", (event) => {
    const [splitter, step] = [splitterOf(event), KEY_STEPS[event.key]];
    if (splitter && step) move(splitter, Number(splitter.getAttribute("aria-valuenow")) + step);
  });
}
