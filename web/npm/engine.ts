// The engine's functions, without those that start it. index.d.ts declares them.

export { explain, figure, lower, Session, targets } from "eightbyte:full";
