;; two strong definitions
define void @f() {
  ret void
}
;--
@f = global i32 0
;; appending arrays of different elements
@a = appending global [1 x i32] [i32 1]
;--
@a = appending global [1 x i64] [i64 1]
;; appending arrays in different sections
@a = appending global [1 x i32] [i32 1], section "one"
;--
@a = appending global [1 x i32] [i32 1], section "two"
;; appending arrays of which one is constant
@a = appending global [1 x i32] [i32 1]
;--
@a = appending constant [1 x i32] [i32 1]
;; an appending array and a plain one
@a = global [1 x i32] [i32 1]
;--
@a = appending global [1 x i32] [i32 1]
;; different selection kinds
$c = comdat any
@c = global i32 0, comdat
;--
$c = comdat samesize
@c = global i32 0, comdat
;; comdats of different sizes
$c = comdat samesize
@c = global i32 0, comdat
;--
$c = comdat samesize
@c = global i64 0, comdat
;; comdats of different contents
$c = comdat exactmatch
@c = global i32 0, comdat
;--
$c = comdat exactmatch
@c = global i32 1, comdat
;; flags of different values
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
;--
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 2}
;; flags of different behaviours
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"flag", i32 1}
;--
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"flag", i32 1}
;; two overrides
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"flag", i32 1}
;--
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"flag", i32 2}
;; a requirement that is overridden
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"flag", i32 1}
!1 = !{i32 3, !"needs", !{!"flag", i32 1}}
;--
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"flag", i32 2}
