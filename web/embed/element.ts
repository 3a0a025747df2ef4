// Defines the element. Until one nears the viewport it is only its `<pre>`, and nothing is fetched.

import { ATTRIBUTES, TAG } from "./attributes";

export interface Mounted {
  update(): void;
}
export type Mount = (element: HTMLElement) => Mounted;

const NEAR = "400px";

export function defineElement(load: () => Promise<Mount>): void {
  if (customElements.get(TAG)) return;
  const mounted = new WeakMap<Element, Mounted>();

  const show = async ({ target, isIntersecting }: IntersectionObserverEntry): Promise<void> => {
    if (!isIntersecting) return;
    const mount = await load();
    observer.unobserve(target);
    if (!mounted.has(target)) mounted.set(target, mount(target as HTMLElement));
  };
  // After a failure the element is still observed, so it is tried again when it next comes near.
  const observer = new IntersectionObserver(
    (entries) => void Promise.all(entries.map(show)).catch(console.warn),
    { rootMargin: NEAR, scrollMargin: NEAR } as IntersectionObserverInit,
  );

  class Explorer extends HTMLElement {
    static observedAttributes = ATTRIBUTES;

    connectedCallback(): void {
      observer.observe(this);
    }

    disconnectedCallback(): void {
      observer.unobserve(this);
    }

    attributeChangedCallback(): void {
      mounted.get(this)?.update();
    }
  }
  customElements.define(TAG, Explorer);
}
