// Inputs that several tests and the benchmark share.

const LONG = "a_name_that_someone_really_made_sixty_characters_long_to_see";

/** Twelve arguments, nested unions and 60-character names. */
export const AWKWARD = `
union inner { float pair[2]; struct { short low, high; unsigned flag : 1, rest : 9; } parts; };
union outer { union inner nested; double whole; char bytes[12]; };
struct ${LONG} { int ${LONG}; double d; };
struct page { char title[200]; long lines[40]; float scale; };
struct page ${LONG}_f(union outer u, struct ${LONG} ${LONG}, _Bool on,
  short trim, long double x, __m128 v, struct page p, __int128 wide, const char *name,
  _Complex float z, unsigned char last, int (*callback)(int, double));
`;

export const VULKAN = "/usr/include/vulkan";

/** Naive IR in which every function needs rewriting. */
export function naiveIr(bytes: number) {
  const parts = [
    "%pair = type { double, i32 }\n%big = type { i64, i64, i64 }\ndeclare %big @f0(%pair, %big)\n",
  ];
  const body = Array.from(
    { length: 12 },
    (_, at) => `  %sum${at + 1} = add nsw i64 %sum${at}, ${at}\n`,
  ).join("");
  for (let size = 0, index = 1; size < bytes; index += 1) {
    const text = `
define %big @f${index}(%pair %p, %big %b) {
  %r = call %big @f${index - 1}(%pair %p, %big %b)
  %sum0 = extractvalue %big %r, 0
${body}  %out = insertvalue %big %r, i64 %sum12, 1
  ret %big %out
}
`;
    parts.push(text);
    size += text.length;
  }
  return parts.join("");
}
