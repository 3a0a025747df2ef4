;; a program with recursive and opaque types, and declarations of other types
%List = type { %List*, i32 }
%Handle = type opaque
%Big = type { i32, i32, i32, i32, i32 }
@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@table = external global [0 x i32]
@started = global i32 0
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 1, void ()* @start, i8* null }]
declare i32 @printf(i8*, ...)
declare i32 @sum(%List*)
declare %Handle* @open()
declare i32 @peek(...)
define internal void @start() {
  %old = atomicrmw add i32* @started, i32 1 monotonic
  ret void
}
define i32 @first(%Big* byval(%Big) %big) {
  ret i32 0
}
define i32 @main() {
  %tail = alloca %List
  %head = alloca %List
  store %List { %List* null, i32 20 }, %List* %tail
  %node = insertvalue %List { %List* null, i32 10 }, %List* %tail, 0
  store %List %node, %List* %head
  %sum = call i32 @sum(%List* %head)
  %handle = call %Handle* @open()
  %peeked = call i32 (...) @peek(%Handle* %handle)
  %third = load i32, i32* getelementptr ([0 x i32], [0 x i32]* @table, i64 0, i64 2)
  %started = load i32, i32* @started
  call i32 (i8*, ...) @printf(i8* getelementptr ([13 x i8], [13 x i8]* @format, i64 0, i64 0), i32 %sum, i32 %peeked, i32 %third, i32 %started)
  ret i32 0
}
;--
%List = type { %List*, i32 }
%Handle = type { %Big, %Handle* }
%Big = type { i64, i64, i64 }
@table = global [3 x i32] [i32 2, i32 3, i32 5]
@format = private global %Handle { %Big { i64 7, i64 8, i64 9 }, %Handle* @format }
@started = external global i32
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 2, void ()* @start, i8* null }]
define internal void @start() {
  %old = atomicrmw add i32* @started, i32 1 monotonic
  ret void
}
define i32 @sum(%List* %list) {
  %is_end = icmp eq %List* %list, null
  br i1 %is_end, label %end, label %more
more:
  %node = load %List, %List* %list
  %next = extractvalue %List %node, 0
  %value = extractvalue %List %node, 1
  %rest = call i32 @sum(%List* %next)
  %total = add i32 %value, %rest
  ret i32 %total
end:
  ret i32 0
}
define %Handle* @open() {
  ret %Handle* @format
}
define internal i32 @low(%Big* byval(%Big) %big) {
  %at = bitcast %Big* %big to i32*
  %value = load i32, i32* %at
  ret i32 %value
}
define i32 @peek(%Handle* %handle) {
  %big = getelementptr %Handle, %Handle* %handle, i64 0, i32 0
  %value = call i32 @low(%Big* byval(%Big) %big)
  ret i32 %value
}
;; every typed attribute, on definitions, declarations and calls
%T = type { i8 }
@t = global %T zeroinitializer
;--
%T = type { i64 }
%U = type { i8 }
declare token @llvm.call.preallocated.setup(i32)
declare i8* @llvm.call.preallocated.arg(token, i32)
declare void @pre(%T* preallocated(%T))
declare void @out(%T* noalias sret(%T) align 8, %U* byref(%U), [2 x %T]* byval([2 x %T]), %T* inalloca(%T))
define void @f(%T* sret(%T) %p, %U* byval(%U) %u) {
  call void @out(%T* noalias sret(%T) align 8 %p, %U* byref(%U) %u, [2 x %T]* byval([2 x %T]) null, %T* inalloca(%T) %p)
  call void asm "", "=*m"(%T* elementtype(%T) %p)
  %token = call token @llvm.call.preallocated.setup(i32 1)
  %bytes = call i8* @llvm.call.preallocated.arg(token %token, i32 0) #0
  %slot = bitcast i8* %bytes to %T*
  call void @pre(%T* preallocated(%T) %slot) [ "preallocated"(token %token) ]
  ret void
}
attributes #0 = { preallocated(%T) }
;; types that recur through each other, and have other names
%A = type { %B*, i8 }
%B = type { %A*, void (%B*)* }
declare void @f(%A*)
@use = global void (%A*)* @f
;--
%X = type { %Y*, i8 }
%Y = type { %X*, void (%Y*)* }
define void @f(%X* %x) {
  ret void
}
;; recursive types of one name that differ far down
%A = type { %B* }
%B = type { %A*, i8 }
declare void @f(%A* byval(%A))
define void @g(%A* %a) {
  call void @f(%A* byval(%A) %a)
  ret void
}
;--
%A = type { %B* }
%B = type { %A*, i16 }
define void @f(%A* byval(%A) %a) {
  ret void
}
;; an opaque type that only a symbol ties to a body
%X = type opaque
@x = external global %X
@use = global %X* @x
;--
%Y = type { i1 }
@x = global %Y zeroinitializer
;; casts in aliases, lists, metadata and other address spaces
@g = weak global i8 0
@far = external addrspace(1) global i32
@alias = alias i8, i8* @g
@use = global i32 addrspace(1)* @far
@llvm.used = appending global [1 x i8*] [i8* @g], section "llvm.metadata"
@list = appending global [1 x i32] [i32 1]
@start = global [1 x i32]* @list
define void @f() {
  ret void
}
!named = !{!0}
!0 = !{i8* @g}
;--
@g = global i64 1
@far = global i64 2
@llvm.used = appending global [1 x i8*] [i8* bitcast (i64* @g to i8*)], section "llvm.metadata"
@list = appending global [2 x i32] zeroinitializer
declare void @f(i32)
define void @direct() {
  call void dso_local_equivalent @f(i32 1)
  ret void
}
;; an intrinsic whose name spells a renamed type
%T = type { i32 }
declare %T* @llvm.ssa.copy.p0s_Ts(%T*)
define void @f(%T* %p) {
  call %T* @llvm.ssa.copy.p0s_Ts(%T* %p)
  ret void
}
;--
%T = type { i64 }
declare %T* @llvm.ssa.copy.p0s_Ts(%T*)
define void @g(%T* %p) {
  call %T* @llvm.ssa.copy.p0s_Ts(%T* %p)
  ret void
}
;; modules that have no pointer
declare void @f(i32)
define void @g() {
  call void @f(i32 1)
  ret void
}
;--
define void @f(i64 %n) {
  ret void
}
