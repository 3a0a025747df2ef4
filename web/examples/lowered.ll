; The llvm.ident shows that clang has lowered this
; already. Each wire parameter is placed, and nothing is
; rewritten.

target triple = "x86_64-unknown-linux-gnu"

%struct.Big = type { i64, i64, i64 }

declare void @f(ptr sret(%struct.Big) align 8 %result,
                double %p.coerce0, i32 %p.coerce1,
                ptr byval(%struct.Big) align 8 %b,
                i1 zeroext %on)

!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
