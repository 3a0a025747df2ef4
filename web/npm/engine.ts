// The engine's functions, without those that start it and the page's `Review`. index.d.ts declares them.

export {
  check,
  compare,
  diff,
  explain,
  explainWasm,
  figure,
  link,
  lower,
  markdown,
  plans,
  Session,
  targets,
} from "eightbyte:full";
