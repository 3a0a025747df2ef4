; To IR this union is a struct with one double, bound for
; xmm0. The prototype below shows the integer that makes
; it rdi.

target triple = "x86_64-unknown-linux-gnu"

%union.cell = type { double }

declare void @store(%union.cell %c, i8 %slot)
