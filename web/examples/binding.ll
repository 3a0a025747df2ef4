; A binding that passes a struct as LLVM's own, and forgets an sret.
target triple = "x86_64-unknown-linux-gnu"

declare i32 @distance({ i32, i32 }, i32)
declare { double, double, double } @grow(double)
declare i64 @find(i64)
