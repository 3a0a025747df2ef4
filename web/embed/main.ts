// `embed-view.js`, which the loader fetches when the first embed nears the viewport.

import { drawInFrame } from "./bridge";
import { drawHere } from "./draw";
import { shared } from "./shared";
import { View } from "./view";

// The build makes this the address of this script.
const release = new URL(".", import.meta.url);
const draw = release.origin === window.origin ? drawHere : drawInFrame(release);

shared.mount = (element) => new View(element, draw, new URL("..", release).href);
