// Builds a result from the tape of words that crates/js/src/tape.rs writes. The tags are its `Tag`.

const [NUMBER, STRING, OBJECT, ARRAY, BOOLEAN, DIGITS] = [0, 1, 2, 3, 4, 5];
const TAG_BITS = 3;

/** @typedef {{ words: Uint32Array, strings: string[], at: number }} Reader */

/** @type {(reader: Reader) => unknown} */
function next(reader) {
  const word = reader.words[reader.at++] ?? 0;
  const payload = word >>> TAG_BITS;
  switch (word & ((1 << TAG_BITS) - 1)) {
    case NUMBER:
      return payload;
    case STRING:
      return reader.strings[payload];
    case OBJECT: {
      /** @type {Record<string, unknown>} */
      const object = {};
      for (let left = payload; left > 0; left--) {
        const key = /** @type {string} */ (next(reader));
        object[key] = next(reader);
      }
      return object;
    }
    case ARRAY: {
      const array = new Array(payload);
      for (let index = 0; index < payload; index++) array[index] = next(reader);
      return array;
    }
    case BOOLEAN:
      return payload === 1;
    case DIGITS:
      return Number(reader.strings[payload]);
    default:
      return null;
  }
}

/** @type {(words: Uint32Array, text: string, lengths: Uint32Array) => unknown} */
export function readTape(words, text, lengths) {
  const strings = [];
  let end = 0;
  for (const length of lengths) {
    strings.push(text.slice(end, end + length));
    end += length;
  }
  return next({ words, strings, at: 0 });
}
