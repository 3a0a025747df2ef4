// Asks the engine for a figure.

import { loadFull } from "../loader/modules";

/** A request and a figure's options, as crates/report defines them. */
export interface Job {
  request: object;
  options: object;
}

export interface Figure {
  html: string;
  css: string;
}

export type Draw = (job: Job) => Promise<Figure>;

export const drawHere: Draw = async ({ request, options }) =>
  (await loadFull()).figure(request, options);
