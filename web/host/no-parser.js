// The bundler takes this empty module for @lezer/common. CodeMirror's commands import that for keys
// that keys.ts does not bind, and it does not declare itself free of side effects.
