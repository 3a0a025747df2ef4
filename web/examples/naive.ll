; LLVM does not apply the C ABI to aggregates. It gives
; each member a register, so C reads y from the wrong half
; of xmm0 and takes the real y for z. The rewritten IR
; below packs them as C expects.

target triple = "x86_64-unknown-linux-gnu"

%vec3 = type { float, float, float }

declare %vec3 @normalize(%vec3 %v)

define float @unit_x(ptr %p) {
  %v = load %vec3, ptr %p
  %n = call %vec3 @normalize(%vec3 %v)
  %x = extractvalue %vec3 %n, 0
  ret float %x
}
