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

/** A module that imports `env.log` of type `(i32) -> ()`. */
export const IMPORTS_LOG = Buffer.from(
  "\0asm\x01\0\0\0\x01\x05\x01\x60\x01\x7f\0\x02\x0b\x01\x03env\x03log\0\0",
);

/** `line` for each level from 1, with `$` as that level and `^` as the one below. */
export function levels(count: number, line: string): string {
  const level = (_: unknown, below: number): string =>
    `${line.replaceAll("$", `${below + 1}`).replaceAll("^", `${below}`)}\n`;
  return Array.from({ length: count }, level).join("");
}

/** Each passes and returns a struct of its own. */
export function prototypes(count: number): string {
  return levels(count, "struct P$ { double x; int y; };\nstruct P$ f$(struct P$ p, long n);");
}

const nested = (depth: number, open: string, middle: string, close: string): string =>
  open.repeat(depth) + middle + close.repeat(depth);

/** Each way to make the engine recurse, this deep. Every text declares `f`. */
export function deepTexts(depth: number): Record<string, string> {
  const takes = (members: string): string => `struct S { ${members} }; struct S f(struct S);`;
  const passes = (type: string): string =>
    `define ${type} @f(${type} %a) {\n  %r = call ${type} @f(${type} %a)\n  ret ${type} %r\n}\n`;
  return {
    "declarator.h": `void f(int ${nested(depth, "(", "x", ")")});`,
    "callbacks.h": `void f(${nested(depth, "void (*)(", "int", ")")});`,
    "expression.h": takes(`char a[${nested(depth, "(", "1", ")")}];`),
    "sizeof.h": takes(`char a[${nested(depth, "sizeof(char[", "1", "])")}];`),
    "definitions.h": takes(nested(depth, "struct {", "float x;", "} s;")),
    "chain.h": `struct T0 { float x; };\n${levels(depth, "struct T$ { struct T^ t; };")}${takes(`struct T${depth} t;`)}`,
    "macros.h": `#define I(a) a\nvoid f(${nested(depth, "I(", "int", ")")});`,
    "namespaces.hpp": nested(depth, "namespace n {", "void f(int);", "}"),
    "bases.hpp": `struct T0 { float x; };\n${levels(depth, "struct T$ : T^ {};")}T${depth} f(T${depth});`,
    "templates.hpp": `template <class T> struct B { T t; };\nvoid f(${nested(depth, "B<", "int", ">")});`,
    "type.ll": passes(nested(depth, "{", "float", "}")),
    "chain.ll": `%T0 = type { float }\n${levels(depth, "%T$ = type { %T^ }")}${passes(`%T${depth}`)}`,
  };
}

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
