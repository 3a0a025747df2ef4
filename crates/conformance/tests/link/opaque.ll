;; a type that only an attribute mentions
%T = type { i8 }
declare void @f(ptr sret(%T))
@use = global ptr @f
;--
%Inner = type <{ i16, i64 }>
%T = type { %Inner }
define void @g(ptr byval(%T) align 8 %p) {
  ret void
}
;; unnamed and quoted globals and types
%0 = type { i8 }
%"a b" = type { i16 }
@0 = private global %0 zeroinitializer
@"x y" = internal global %"a b" zeroinitializer
@"\61" = global [3 x ptr] [ptr @0, ptr @"x y", ptr @1]
define internal void @1() {
  ret void
}
;--
%0 = type { i32 }
%"a\20b" = type { i64 }
@0 = private global %0 zeroinitializer
@"x y" = internal global %"a b" zeroinitializer
@a = external global ptr
@b = global [3 x ptr] [ptr @0, ptr @"x\20y", ptr @a]
;; names for types that are not structs
%V = type <4 x float>
%S = type { %V }
@a = global %S zeroinitializer
;--
%I = type i32
%V = type [2 x %I]
%S = type { %V }
@b = global %S zeroinitializer
;; a renamed local in the comdat of its name
$c = comdat any
@c = internal global i32 1, comdat, align 4
@use = global ptr @c
;--
@c = global i32 2
;; an alias of a definition that loses its name
define void @f() {
  ret void
}
;--
define weak hidden void @f() {
  unreachable
}
@g = alias void (), ptr @f
@h = weak alias i8, getelementptr (i8, ptr @g, i64 1)
;; a constructor goes with its comdat
$v = comdat any
@v = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr @v }]
define internal void @init() comdat($v) {
  ret void
}
;--
$v = comdat any
@v = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 2, ptr @init, ptr @v }, { i32, ptr, ptr } { i32 3, ptr @other, ptr null }]
declare void @other()
define internal void @init() comdat($v) {
  unreachable
}
;; comdats that are chosen by their data
$l = comdat largest
$s = comdat samesize
$e = comdat exactmatch
$n = comdat nodeduplicate
@l = global i64 1, comdat
@s = global i32 1, comdat
@e = global i32 1, comdat
@n1 = global i32 1, comdat($n)
;--
$l = comdat any
$s = comdat samesize
$e = comdat exactmatch
$n = comdat nodeduplicate
@l = global i32 2, comdat
@s = global float 2.0, comdat
@e = global i32 1, comdat
@n2 = global i32 2, comdat($n)
;; every behaviour of a module flag
!llvm.module.flags = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10}
!0 = !{i32 1, !"same", !{i32 1}}
!1 = !{i32 2, !"warns", i32 1}
!2 = !{i32 3, !"needs", !{!"max", i32 2}}
!3 = !{i32 1, !"overridden", i32 1}
!4 = !{i32 5, !"all", !{!"a", !"b"}}
!5 = !{i32 6, !"unique", !{!{!"a"}, !"b"}}
!6 = !{i32 7, !"max", i32 2}
!7 = !{i32 8, !"min", i32 2}
!8 = !{i32 8, !"only first", i32 2}
!9 = !{i32 2, !"warns and grows", i32 1}
!10 = !{i32 7, !"PIC Level", i32 2}
;--
!llvm.module.flags = !{!0, !1, !3, !4, !5, !6, !7, !8, !9, !10}
!0 = !{i32 1, !"same", !11}
!1 = !{i32 2, !"warns", i32 2}
!3 = !{i32 4, !"overridden", i32 2}
!4 = !{i32 5, !"all", !{!"b", !"c"}}
!5 = !{i32 6, !"unique", !{!"c", !"b"}}
!6 = !{i32 7, !"max", i32 1}
!7 = !{i32 8, !"min", i32 1}
!8 = !{i32 8, !"only second", i32 2}
!9 = !{i32 7, !"warns and grows", i32 3}
!10 = !{i32 8, !"PIC Level", i32 1}
!11 = !{i32   1}
;--
@no_flags = global i32 0
;; metadata with cycles, attachments and shared nodes
@g = global i32 0, !note !1
declare !note !0 hidden void @f()
@use = global ptr @f
!list = !{!0, !2}
!0 = !{!"shared"}
!1 = !{!2, ptr @g}
!2 = distinct !{!2, !1}
;--
declare void @f() unnamed_addr #7
define void @g2() #0 !note !5 {
  call void @f() #9, !note !{!5}
  ret void
}
attributes #0 = { nounwind "key"="a #0 !5 @f" }
attributes #7 = { cold }
!list = !{!5, !7}
!5 = !{!"shared"}
!7 = distinct !{!7}
;; use-list orders and module assembly
module asm "one"
@g = global i32 0
define void @f(i32 %n) {
  store i32 %n, ptr @g
  store i32 %n, ptr @g
  ret void
  uselistorder i32 %n, { 1, 0 }
}
uselistorder ptr @g, { 1, 0 }
;--
module asm "two"
module asm "one"
@g = external global i32
@use = global ptr @g
;; typed pointers beside opaque ones, and another address space
@llvm.used = appending global [1 x i8*] [i8* bitcast (i32* @a to i8*)], section "llvm.metadata"
@a = internal global i32 0
@far = addrspace(1) global i32 0
;--
@llvm.used = appending global [1 x ptr] [ptr @a], section "llvm.metadata"
@a = internal global ptr @far
@far = external global i32
;; a function that may now call back into its caller's module
declare void @f() #0
declare void @g() nocallback nounwind
declare void @llvm.donothing() #0
define void @h() #1 {
  call void @f() #0
  call void @g() nocallback
  call void @llvm.donothing()
  ret void
}
attributes #0 = { nocallback }
attributes #1 = { nocallback cold }
;--
@other = global i32 0
;; a private member of a dropped comdat
$c = comdat any
@c = linkonce_odr global i32 0, comdat
@first = private global ptr @c, comdat($c)
@llvm.compiler.used = appending global [1 x ptr] [ptr @first], section "llvm.metadata"
;--
$c = comdat any
@c = linkonce_odr global i32 0, comdat
@second = private global ptr @c, comdat($c), align 8
@llvm.compiler.used = appending global [1 x ptr] [ptr @second], section "llvm.metadata"
